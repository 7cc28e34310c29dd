# Lanes that are masked off compute on wild values, so integers wrap.
# Full debug information takes most of the compile time, and says little of inlined code.
kernel_arguments = ['-fwrapv', '-g1']
sanitized = get_option('b_sanitize') != 'none'
if sanitized
  kernel_arguments += '-DZG_CHECK_SLOTS'
endif
# No fuzzer reaches the kernels, and instrumenting them takes minutes.
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  kernel_arguments += '-fno-sanitize=all'
endif

kernel_targets = {'portable': ['-DZG_LANES=4']}
if host_machine.cpu_family() == 'x86_64'
  # GCC would move scalar address arithmetic into the vector unit, which is the busy one.
  x86_arguments = ['-mfma', '-mbmi', '-fno-tree-vectorize'] + cc.get_supported_arguments('-mno-stv')
  kernel_targets += {
    'avx2': ['-DZG_LANES=8', '-mavx2'] + x86_arguments,
    'avx512': ['-DZG_LANES=16', '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'] + x86_arguments,
  }
endif

foreach name, arguments : kernel_targets
  kernel_variants += static_library('kernel_' + name, 'cpu.c',
    c_args: kernel_arguments + arguments + ['-DZG_CPU_KERNEL=zg_kernel_' + name],
    include_directories: private_include,
    implicit_include_directories: false,
    gnu_symbol_visibility: 'hidden',
    override_options: ['optimization=' + (sanitized ? '1' : '2')],
    pic: true)
endforeach
