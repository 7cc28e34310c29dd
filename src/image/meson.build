sources += files('chunk_cache.c', 'convert.c', 'image.c', 'region.c', 'sample.c', 'window.c')
