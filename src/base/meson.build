sources += files('affine.c', 'dynamic.c', 'error.c', 'json.c', 'names.c', 'pool.c', 'text_stream.c')
libraries += cc.find_library('dl', required: false)
sources += files('decimal.c', 'json_write.c', 'whole_file.c')
