sources += files('canvas.c', 'categories.c', 'crowd.c', 'csv.c', 'csv_header.c', 'density.c',
  'index.c', 'lens.c', 'lines.c', 'links.c', 'look.c', 'marks.c', 'npy.c', 'number.c', 'order.c',
  'painter.c', 'roles.c', 'shelf.c', 'swc.c', 'table.c', 'tone.c', 'words.c')
libraries += [cc.find_library('csv'), dependency('zlib')]
