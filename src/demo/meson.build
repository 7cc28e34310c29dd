sources += files('organoid.c', 'organoid_stain.c', 'organoid_tissue.c')
sources += files('meadow.c', 'meadow_land.c')
