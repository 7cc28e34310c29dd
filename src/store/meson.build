sources += files('address.c', 'buffer.c', 'folder.c', 'remote.c', 'store.c', 'zip.c',
  'zip_directory.c')
libraries += dependency('libdeflate')
