sources += files('absence.c', 'overlay.c', 'overlay_pass.c', 'overlay_pick.c', 'overlay_report.c',
  'overlay_surface.c')
sources += files('band.c', 'casts.c', 'cpu_device.c', 'cull.c', 'device.c', 'draft.c', 'frame.c',
  'needs.c', 'passes.c', 'pick.c', 'plan.c', 'renderer.c', 'volume.c', 'write_cast.c',
  'write_style.c', 'writer.c')

sources += files('opencl.c', 'opencl_api.c', 'opencl_binaries.c', 'opencl_features.c',
  'opencl_mirror.c', 'opencl_programs.c', 'opencl_split.c')
sources += custom_target('opencl_source', output: 'opencl_source.c', depfile: 'opencl_source.d',
  command: [find_program('opencl_source.py'), meson.project_source_root() / 'src',
    'kernel/opencl.cl', '@OUTPUT@', '@DEPFILE@'])
