sources += files('chart.c', 'edges.c',
  'freeze.c', 'gauge.c', 'ladder.c', 'level_shifts.c', 'outliers.c',
  'page.c', 'pan.c', 'patch.c', 'plane.c', 'report_curves.c', 'report_html.c', 'report_json.c',
  'report_tables.c', 'series.c', 'sheets.c', 'strokes.c', 'subject_images.c', 'subject_scene.c',
  'trial.c', 'verdict.c')

# Reading the style sheet here rebuilds the report whenever it changes.
configure_file(output: 'style_file.h', configuration: {
  'ZG_REPORT_STYLE_FILE': '"@0@"'.format(meson.current_source_dir() / 'report.css'),
  'ZG_REPORT_STYLE_LINES': import('fs').read('report.css').split('\n').length(),
  'ZG_REPORT_STYLE_HASH': import('fs').hash('report.css', 'md5')})
