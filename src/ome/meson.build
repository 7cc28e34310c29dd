sources += files('units.c')
