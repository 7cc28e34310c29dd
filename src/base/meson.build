sources += files('affine.c', 'error.c', 'pool.c')
