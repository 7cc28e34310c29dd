# One libFuzzer program for each fuzz_*.c here. `make fuzz` builds and runs them.
fs = import('fs')
listing = run_command('find', meson.current_source_dir(), '-name', 'fuzz_*.c', check: true)
fuzzers = []
foreach file : listing.stdout().strip().split('\n')
  fuzzers += executable(fs.stem(file), fs.name(file), 'scratch.c', dependencies: internals_dep,
    c_args: '-Wno-missing-prototypes', link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
alias_target('fuzzers', fuzzers)
