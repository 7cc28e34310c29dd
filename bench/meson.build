# Programs that `python -m bench` runs; it builds them when it needs them.
executable('bench_load', 'load.c', dependencies: internals_dep, build_by_default: false)
