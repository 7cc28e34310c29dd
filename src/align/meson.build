sources += files('compare.c', 'contract.c', 'fit.c', 'measure.c', 'patch.c', 'placement.c',
  'predict.c')
