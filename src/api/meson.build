sources += files('demos.c', 'devices.c', 'engine.c', 'pick.c', 'process_limits.c', 'render.c', 'scene.c',
  'marks.c', 'source.c')
sources += files('inspect.c', 'inspect_advice.c', 'inspect_check.c', 'inspect_info.c',
  'inspect_table.c', 'inspect_text.c')
sources += files('movie.c', 'zoomtest.c')
