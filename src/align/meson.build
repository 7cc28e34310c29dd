sources += files('contract.c', 'placement.c')
