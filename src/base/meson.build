sources += files('affine.c', 'dynamic.c', 'error.c', 'json.c', 'names.c', 'pool.c')
libraries += dependency('dl')
sources += files('decimal.c', 'json_write.c')
