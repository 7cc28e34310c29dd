# One cmocka program for each test_*.c here, linked against the library's internals.
cmocka = dependency('cmocka')
listing = run_command('find', meson.current_source_dir(), '-name', 'test_*.c', check: true)
fs = import('fs')
foreach file : listing.stdout().strip().split('\n')
  if file != ''
    name = fs.stem(file)
    test(name, executable(name, fs.name(file), dependencies: [internals_dep, cmocka],
      build_by_default: false), timeout: 300)
  endif
endforeach
