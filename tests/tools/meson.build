# What the end-to-end tests and the benchmarks need beside the program.
read_array = executable('read_array', 'read_array.c', dependencies: internals_dep)
shared_module('fail_allocation', 'fail_allocation.c', name_prefix: '')
shared_module('opencl_disguise', 'opencl_disguise.c', name_prefix: '',
  build_by_default: cc.has_header('CL/cl_layer.h'))
alias_target('test-tools', read_array)
