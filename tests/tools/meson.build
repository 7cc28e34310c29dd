# What the end-to-end tests and the benchmarks need beside the program.
read_array = executable('read_array', 'read_array.c', dependencies: internals_dep)
alias_target('test-tools', read_array)
