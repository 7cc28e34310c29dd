modules = ['__init__.py', '_cluster.py', '_engine.py', '_errors.py', '_image.py',
  '_marks.py', '_movie.py', '_native.py', '_scene.py', '_shortcuts.py', '_view.py', '_work.py',
  '_zoomtest.py', 'py.typed']

# The library, the viewer and the glue in one file, which ctypes loads.
shared_module('ziggurat-python', '../glue.c',
  link_whole: [libziggurat.get_static_lib(), libviewer],
  dependencies: viewer_dep,
  gnu_symbol_visibility: 'hidden',
  install: wheel,
  install_dir: wheel ? package_folder : '')

if wheel
  python.install_sources(modules, subdir: 'ziggurat', pure: false)
else
  # With build/python on its path, Python imports the package without an installation.
  foreach module : modules
    custom_target(input: module, output: module, command: ['cp', '@INPUT@', '@OUTPUT@'],
      build_by_default: true)
  endforeach
endif
