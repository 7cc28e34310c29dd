sources += files('annotate.c', 'canvas.c', 'file.c', 'jpeg.c', 'picture.c', 'png.c', 'quantity.c')

# The font is built in, so that a picture is the same on every machine.
font = get_option('font')
foreach candidate : ['truetype/dejavu', 'dejavu-sans-fonts', 'dejavu', 'TTF', 'truetype']
  if font == '' and import('fs').is_file('/usr/share/fonts' / candidate / 'DejaVuSans.ttf')
    font = '/usr/share/fonts' / candidate / 'DejaVuSans.ttf'
  endif
endforeach
if font == ''
  error('DejaVuSans.ttf was not found: install fonts-dejavu-core, or pass -Dfont=FILE')
endif

libraries += [dependency('libisal'), dependency('libjpeg'),
  dependency('freetype2', include_type: 'system').partial_dependency(compile_args: true),
  declare_dependency(compile_args: '-DZG_FONT_FILE="@0@"'.format(font))]
