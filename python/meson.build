subdir('ziggurat')

if wheel
  python.install_sources('_ziggurat_command.py', pure: false)

  # Ziggurat opens these by name on first use, so auditwheel would miss them. Each stub needs one.
  foreach name, library : loaded_later
    shared_module('with-' + name, 'stub.c', name_prefix: '', dependencies: library,
      override_options: ['b_asneeded=false'], link_args: '-Wl,--no-as-needed',
      install: true, install_dir: package_folder)
  endforeach
endif
