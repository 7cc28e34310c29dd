/* The process's one network thread, which keeps the connections that all remote stores share. It
 * runs while any of them is open, and starts afresh in the child of a fork. */
#ifndef ZG_STORE_NETWORK_H
#define ZG_STORE_NETWORK_H

#include <pthread.h>

#include "store/server.h"

/* Fetches from one server, started in order. */
typedef struct zg_download {
    zg_server *server;
    zg_fetch *fetches;
    size_t count;
    size_t budget; /* for the bytes of fetches that have started and are not yet released */

    /* The network's own; zero at the start. */
    struct zg_download *next;
    pthread_cond_t changed;
    zg_fetch *first_done, *last_done;
    const zg_fetch *hopeless; /* it was given up while nothing got through: the rest fail alike */
    size_t started, held;
    int transfers;
    double last_success;
    bool stopped;
} zg_download;

zg_status zg_network_join(zg_error *err);
void zg_network_leave(void);

/* If this succeeds, zg_download_end must follow. */
zg_status zg_download_start(zg_download *download, zg_error *err);

/* Waits for a finished fetch, which must be released. nullptr once stopped or cancelled. */
zg_fetch *zg_download_next(zg_download *download, const zg_cancel *cancel);
void zg_download_release(zg_download *download, zg_fetch *fetch);

/* Drops what is in flight and wakes those who wait. */
void zg_download_stop(zg_download *download);

/* Stops it, and waits until the network has let go of it. */
void zg_download_end(zg_download *download);

#endif
