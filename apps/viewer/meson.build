page = [
  'camera.js',
  'channel.js',
  'chevron.svg',
  'controls.css',
  'controls.js',
  'dom.js',
  'exports.js',
  'format.js',
  'gestures.js',
  'index.html',
  'layers.js',
  'layout.css',
  'levels.js',
  'logo.svg',
  'main.js',
  'movie.js',
  'navigate.js',
  'overlays.js',
  'pane.js',
  'picking.js',
  'server.js',
  'settings.js',
  'shortcuts.js',
  'sliders.js',
  'status.js',
  'store.js',
  'toolbar.js',
]

types = {'html': 'text/html', 'css': 'text/css', 'js': 'text/javascript', 'svg': 'image/svg+xml'}
rows = []
foreach name : page
  rows += '{"@0@", "@1@; charset=utf-8", (const unsigned char[]){\n#embed "@0@"\n, 0}},'.format(
    name, types[name.split('.')[-1]])
endforeach
assets = configure_file(input: 'assets.c.in', output: 'assets.c',
  configuration: {'ASSETS': '\n'.join(rows)})

# Debian's CivetWeb has no pkg-config file.
viewer_libraries = [cc.find_library('civetweb', has_headers: ['civetweb.h']), ziggurat_dep]

libviewer = static_library('ziggurat-viewer', assets,
  'access.c', 'browser.c', 'calls.c', 'common.c', 'export.c', 'frame.c', 'link.c', 'loader.c',
  'pace.c', 'painter.c', 'reply.c', 'scratch.c', 'session.c', 'socket.c', 'view.c', 'viewer.c',
  c_args: '--embed-dir=' + meson.current_source_dir() / 'page',
  dependencies: viewer_libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true)

viewer_dep = declare_dependency(link_with: libviewer, include_directories: '.',
  dependencies: viewer_libraries)
