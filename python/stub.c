/* A library that only makes the loader fetch another: see meson.build. */
extern int zg_stub;
