sources += files('overlay.c', 'overlay_pass.c', 'overlay_pick.c', 'overlay_report.c')
sources += files('band.c', 'casts.c', 'cpu_device.c', 'cull.c', 'device.c', 'draft.c', 'frame.c',
  'needs.c', 'passes.c', 'pick.c', 'plan.c', 'renderer.c', 'volume.c', 'write_cast.c',
  'write_style.c', 'writer.c')
