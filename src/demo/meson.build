sources += files('organoid.c', 'organoid_stain.c', 'organoid_tissue.c')
