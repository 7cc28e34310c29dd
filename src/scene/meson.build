sources += files('camera.c')
