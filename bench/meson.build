# Programs that `python -m bench` runs; it builds them when it needs them.
foreach name : ['baseline', 'load']
  executable('bench_' + name, name + '.c', dependencies: internals_dep, build_by_default: false)
endforeach
executable('bench_load', 'load.c', dependencies: internals_dep, build_by_default: false)
executable('bench_marks', 'marks.c', dependencies: internals_dep, build_by_default: false)
