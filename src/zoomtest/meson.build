sources += files('chart.c', 'edges.c',
  'freeze.c', 'gauge.c', 'ladder.c', 'level_shifts.c', 'outliers.c',
  'page.c', 'pan.c', 'patch.c', 'plane.c', 'report_curves.c', 'report_html.c', 'report_json.c',
  'report_tables.c', 'series.c', 'sheets.c', 'strokes.c', 'subject_images.c', 'subject_scene.c',
  'trial.c', 'verdict.c')
