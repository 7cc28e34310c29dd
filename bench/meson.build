# Programs that `python -m bench` runs; it builds them when it needs them.
foreach name : ['baseline', 'load', 'marks', 'warm_frames']
  executable('bench_' + name, name + '.c', dependencies: internals_dep, build_by_default: false)
endforeach
