cli_sources = files('catalog.c', 'commands.c', 'completion.c', 'help.c', 'line.c', 'main.c',
  'render.c')
cli_sources += files('movie.c', 'progress.c', 'zoomtest.c')
cli_sources += files('info.c')
cli_sources += files('view.c')
cli_libraries = [ziggurat_dep, viewer_dep]
