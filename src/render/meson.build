sources += files('overlay.c')
