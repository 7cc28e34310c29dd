sources += files('array.c', 'blosc.c', 'codecs.c', 'decode.c', 'element.c', 'filters.c',
  'index_cache.c', 'read.c', 'region.c', 'zarr.c')
libraries += [dependency('libzstd'), dependency('liblz4'), dependency('libisal')]
loaded_later += {'libblosc': dependency('blosc')}
