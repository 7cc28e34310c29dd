sources += files('axes.c', 'container.c', 'display.c', 'fused.c', 'graph.c', 'labels.c', 'levels.c',
  'matrix.c', 'mosaic.c', 'mosaic_read.c', 'multiscale.c', 'ome.c', 'plate.c', 'reader.c',
  'systems.c', 'tile.c', 'transform.c', 'units.c', 'wells.c')
