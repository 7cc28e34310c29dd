/* What the parts of the server share. */
#ifndef VIEWER_SERVER_H
#define VIEWER_SERVER_H

#include <civetweb.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#include "access.h"
#include "viewer.h"

enum { MAX_TABS = 16 };

struct zg_viewer {
    zg_engine *engine;
    struct mg_context *context;
    access_rules access;
    char host[16];
    int port;
    char address[320];
    char *start;             /* the JSON that a page begins with */
    char launcher[PATH_MAX]; /* the folder of the file that the browser was opened on, or "" */
    zg_cancel stopping;
    atomic_bool exporting, stopped;
    pthread_mutex_t lock;                    /* guards `sockets` */
    struct mg_connection *sockets[MAX_TABS]; /* nullptr where free */
};

/* A file of the page. The list is generated from page/, and ends with one that has no name. */
typedef struct {
    const char *name, *type;
    const unsigned char *text;
} asset;

extern const asset viewer_assets[];

/* Sends a response's head. With a negative length, the body follows in chunks. */
void reply_head(struct mg_connection *connection, int code, const char *type, long long length);

/* Sends a whole response, and returns its code. */
int reply(struct mg_connection *connection, int code, const char *type, const void *body,
          size_t size);
int reply_text(struct mg_connection *connection, int code, const char *text);

/* Resolves a copy of the scene, opens all that a page may ask for, and sets `viewer->start`. */
zg_status calls_prepare(zg_viewer *viewer, const zg_scene *scene, zg_cancel *cancel, zg_error *err);

/* Answers a POST to /TOKEN/name. Returns a code for CivetWeb's log, never 0. */
int calls_answer(zg_viewer *viewer, struct mg_connection *connection, const char *name);

/* Renders a still or a movie and sends it. Fails only if nothing has been sent. */
zg_status export_send(zg_viewer *viewer, struct mg_connection *connection, json_object *request,
                      zg_error *err);

/* Serves frames over WebSockets at `path`. */
void socket_listen(zg_viewer *viewer, const char *path);

/* Tells each tab that the server is stopping. */
void socket_close_all(zg_viewer *viewer);

/* A new folder that only this user can read, and its removal with the files in it. */
zg_status scratch_open(char folder[PATH_MAX], zg_error *err);
void scratch_remove(const char *folder);

#endif
