sources += files('address.c', 'buffer.c', 'folder.c', 'merge.c', 'network.c', 'remote.c',
  'response.c', 's3.c', 'store.c', 'transfer.c', 'zip.c', 'zip_directory.c')
# libcurl is loaded when a remote store is first opened.
libraries += [dependency('libdeflate')]
loaded_later += {'libcurl': dependency('libcurl', version: '>= 7.80')}
