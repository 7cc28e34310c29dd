sources += files('camera.c', 'channels.c', 'color.c', 'describe.c', 'edit.c', 'form_read.c',
  'form_write.c', 'layers.c', 'option_table.c', 'options.c', 'options_marks.c', 'paths.c',
  'resolve.c', 'resolve_camera.c', 'resolve_grids.c', 'resolve_indexes.c', 'resolve_styles.c',
  'sources.c', 'timestamps.c', 'update.c', 'values.c', 'values_scene.c')
sources += files('keyframes.c', 'keyframes_read.c')
sources += files('marks_layer.c', 'marks_lens.c')
