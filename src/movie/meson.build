sources += files('journal.c', 'motion.c', 'numbered.c', 'sequence.c', 'stage.c')
