/* The interactive viewer: a web server, in this process, that shows a scene to browsers. */
#ifndef ZIGGURAT_VIEWER_H
#define ZIGGURAT_VIEWER_H

#include <ziggurat/scene.h>

typedef struct zg_viewer zg_viewer;

/* Start from `zg_viewer_settings settings = {}`. */
typedef struct {
    const char *host;  /* the IPv4 address to listen on; nullptr for loopback */
    int port;          /* 0 for any free one */
    zg_cancel *cancel; /* stops a start that is still opening the sources; may be nullptr */
} zg_viewer_settings;

/* Serves a copy of the scene on threads of its own. It seals the scene's engine, so that clients
 * reach only what is open now: give it an engine of its own, and close that after stopping.
 * Centre and pixel size follow the browser's window if the scene leaves them automatic. */
ZG_API zg_status zg_viewer_start(zg_engine *engine, const zg_scene *scene,
                                 const zg_viewer_settings *settings, zg_viewer **viewer,
                                 zg_error *err);

/* "http://127.0.0.1:PORT/?token=...". The viewer owns the text. */
ZG_API const char *zg_viewer_address(const zg_viewer *viewer);
ZG_API int zg_viewer_port(const zg_viewer *viewer);

/* Shows the page in the user's browser, without putting the token on a command line. */
ZG_API zg_status zg_viewer_open_browser(zg_viewer *viewer, zg_error *err);

/* Cancels all work and waits for it. `*viewer` may be nullptr, and is nullptr afterwards. */
ZG_API void zg_viewer_stop(zg_viewer **viewer);

#endif
