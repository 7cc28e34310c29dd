sources += files('averaged.c', 'chunk_cache.c', 'convert.c', 'image.c', 'region.c', 'sample.c',
  'totals.c', 'window.c')
