sources += files('atlas.c', 'bounds.c', 'cache.c', 'demand.c', 'fill.c', 'grid.c', 'layout.c',
  'loader.c', 'residents.c', 'table.c')
