project('ziggurat', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  # c2x is C23, under the name that Debian's Meson knows.
  default_options: ['c_std=c2x', 'warning_level=2', 'buildtype=release', 'debug=true',
                    'libdir=lib'])

cc = meson.get_compiler('c')
if not cc.version().version_compare(cc.get_id() == 'gcc' ? '>= 16' : '>= 22')
  error('Ziggurat needs GCC 16 or Clang 22, and this is @0@ @1@. Name another in CC.'.format(
    cc.get_id(), cc.version()))
endif

# Contraction is off so that every CPU variant rounds alike.
add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off', '-fno-math-errno',
  '-fno-trapping-math', '-Wshadow',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  '-DZG_VERSION="@0@"'.format(meson.project_version()), language: 'c')

# A wheel holds the Python package alone, with the program inside it.
wheel = get_option('wheel')
if wheel
  add_project_arguments('-DZG_WHEEL', language: 'c')
  python = import('python').find_installation()
  package_folder = python.get_install_dir(pure: false) / 'ziggurat'
endif

public_include = include_directories('include')
private_include = include_directories('include', 'src')

# Each folder adds its own files and libraries, in include order.
sources = []
libraries = [cc.find_library('m'), dependency('threads'), dependency('json-c')]
kernel_variants = []
loaded_later = {} # libraries that are opened on first use, by file name: only headers are built in
foreach folder : ['base', 'store', 'zarr', 'image', 'ome', 'align', 'kernel', 'brick', 'marks',
                  'scene', 'render', 'output', 'movie', 'zoomtest', 'demo', 'api']
  subdir('src' / folder)
endforeach

later_headers = []
foreach name, library : loaded_later
  later_headers += library.partial_dependency(compile_args: true, includes: true)
endforeach

libziggurat = both_libraries('ziggurat', sources,
  include_directories: private_include,
  dependencies: [libraries, later_headers],
  link_whole: kernel_variants,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: not wheel)

ziggurat_dep = declare_dependency(link_with: libziggurat.get_static_lib(),
  include_directories: public_include, dependencies: libraries)
internals_dep = declare_dependency(dependencies: [ziggurat_dep, later_headers],
  include_directories: private_include)

subdir('apps/viewer')
subdir('apps/cli')
# Declared here, so that it is built as build/ziggurat.
program = executable('ziggurat', cli_sources, dependencies: cli_libraries, install: true,
  install_dir: wheel ? package_folder : get_option('bindir'))
subdir('python')
if not wheel
  subdir('install')
  subdir('bench')
endif
if get_option('tests')
  subdir('tests/unit')
  subdir('tests/tools')
  subdir('fuzz')
endif
