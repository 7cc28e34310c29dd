sources += files('demos.c', 'engine.c', 'pick.c', 'process_limits.c', 'render.c', 'scene.c',
  'source.c')
sources += files('pending.c')
