sources += files('file.c', 'jpeg.c', 'picture.c', 'png.c')
libraries += [dependency('libisal'), dependency('libjpeg')]
