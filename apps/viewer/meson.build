page = files(
  'page/camera.js',
  'page/channel.js',
  'page/chevron.svg',
  'page/controls.css',
  'page/controls.js',
  'page/dom.js',
  'page/exports.js',
  'page/format.js',
  'page/gestures.js',
  'page/index.html',
  'page/layers.js',
  'page/layout.css',
  'page/levels.js',
  'page/logo.svg',
  'page/main.js',
  'page/movie.js',
  'page/navigate.js',
  'page/overlays.js',
  'page/pane.js',
  'page/picking.js',
  'page/server.js',
  'page/settings.js',
  'page/shortcuts.js',
  'page/sliders.js',
  'page/status.js',
  'page/store.js',
  'page/toolbar.js',
)

assets = custom_target('assets', input: page, output: 'assets.c',
  command: [import('python').find_installation(), files('embed.py'), '@OUTPUT@', '@INPUT@'])

# Debian's CivetWeb has no pkg-config file.
viewer_libraries = [cc.find_library('civetweb', has_headers: ['civetweb.h']), ziggurat_dep]

libviewer = static_library('ziggurat-viewer', assets,
  'access.c', 'browser.c', 'calls.c', 'common.c', 'export.c', 'frame.c', 'link.c', 'loader.c',
  'pace.c', 'painter.c', 'reply.c', 'scratch.c', 'session.c', 'socket.c', 'view.c', 'viewer.c',
  dependencies: viewer_libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true)

viewer_dep = declare_dependency(link_with: libviewer, include_directories: '.',
  dependencies: viewer_libraries)
