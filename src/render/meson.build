sources += files('overlay.c', 'overlay_pass.c', 'overlay_pick.c', 'overlay_report.c')
