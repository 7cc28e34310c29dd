# What `make install` puts beside the program and the libraries.
install_subdir('../include/ziggurat', install_dir: get_option('includedir'))

# With a run path, a program finds the library under any prefix.
run_path = get_option('prefix') == '/usr' ? [] : '-Wl,-rpath,${libdir}'
import('pkgconfig').generate(
  name: 'ziggurat',
  description: 'Draws multiscale images, labels and marks',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-lziggurat', run_path],
  libraries_private: libraries)

# The program prints these from its own tables.
if meson.can_run_host_binaries()
  share = get_option('datadir')
  foreach file : [
    ['ziggurat.1', ['help', '--man'], get_option('mandir') / 'man1'],
    ['ziggurat', ['completion', 'bash'], share / 'bash-completion/completions'],
    ['ziggurat.fish', ['completion', 'fish'], share / 'fish/vendor_completions.d'],
  ]
    custom_target('printed-' + file[0], output: file[0], command: [program, file[1]],
      capture: true, install: true, install_dir: file[2])
  endforeach
endif
