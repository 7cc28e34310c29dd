/* Joins a WebSocket to a session. */
#include <stdlib.h>
#include <string.h>

#include "server.h"
#include "session.h"

enum { FINAL_FRAGMENT = 0x80, OPCODE_BITS = 0x0f, GOING_AWAY = 1001, TRY_AGAIN_LATER = 1013 };

typedef struct {
    session *tab;
    char *text; /* the fragments of a message so far */
    size_t length;
} client;

static void write_message(void *connection, const void *bytes, size_t size) {
    /* A failed write needs no answer here: the reading side sees it too, and closes the session. */
    mg_websocket_write(connection, MG_WEBSOCKET_OPCODE_BINARY, bytes, size);
}

/* Puts `next` in the place of `old` among the open sockets. False if there is no such place. */
static bool replace_socket(zg_viewer *viewer, const struct mg_connection *old,
                           struct mg_connection *next) {
    pthread_mutex_lock(&viewer->lock);
    int place = 0;
    while (place < MAX_TABS && viewer->sockets[place] != old)
        place++;
    if (place < MAX_TABS)
        viewer->sockets[place] = next;
    pthread_mutex_unlock(&viewer->lock);
    return place < MAX_TABS;
}

static void send_close(struct mg_connection *connection, int code, const char *reason) {
    char payload[64];
    int size = snprintf(payload, sizeof payload, "%c%c%s", code >> 8, code & 0xff, reason);
    mg_websocket_write(connection, MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE, payload, (size_t)size);
}

static void on_ready(struct mg_connection *connection, void *user) {
    zg_viewer *viewer = user;
    client *peer = replace_socket(viewer, nullptr, connection) ? calloc(1, sizeof *peer) : nullptr;
    if (peer &&
        session_open(viewer->engine, write_message, connection, &peer->tab, nullptr) == ZG_OK) {
        mg_set_user_connection_data(connection, peer);
        return;
    }
    send_close(connection, TRY_AGAIN_LATER, "Too many tabs are open");
    free(peer);
}

/* Returns 0 to close the connection. */
static int on_data(struct mg_connection *connection, int bits, char *data, size_t size,
                   [[maybe_unused]] void *user) {
    client *peer = mg_get_user_connection_data(connection);
    int opcode = bits & OPCODE_BITS;
    if (!peer || (opcode != MG_WEBSOCKET_OPCODE_TEXT && opcode != MG_WEBSOCKET_OPCODE_CONTINUATION))
        return 0;
    char *text = size <= MAX_MESSAGE_BYTES - peer->length
                     ? realloc(peer->text, peer->length + size + 1)
                     : nullptr;
    if (!text)
        return 0;
    memcpy(text + peer->length, data, size);
    peer->text = text;
    peer->length += size;
    if (!(bits & FINAL_FRAGMENT))
        return 1;
    text[peer->length] = '\0';
    peer->length = 0;
    /* A page cannot see the protocol's own pings, so it checks the line with these. */
    if (strcmp(text, "ping") == 0)
        return mg_websocket_write(connection, MG_WEBSOCKET_OPCODE_TEXT, "pong", 4) > 0;
    return session_receive(peer->tab, text);
}

static void on_close(const struct mg_connection *connection, void *user) {
    replace_socket(user, connection, nullptr);
    client *peer = mg_get_user_connection_data(connection);
    if (!peer)
        return;
    mg_set_user_connection_data(connection, nullptr);
    session_close(peer->tab);
    free(peer->text);
    free(peer);
}

void socket_listen(zg_viewer *viewer, const char *path) {
    mg_set_websocket_handler(viewer->context, path, nullptr, on_ready, on_data, on_close, viewer);
}

void socket_close_all(zg_viewer *viewer) {
    pthread_mutex_lock(&viewer->lock);
    for (int place = 0; place < MAX_TABS; place++)
        if (viewer->sockets[place])
            send_close(viewer->sockets[place], GOING_AWAY, "The viewer was stopped");
    pthread_mutex_unlock(&viewer->lock);
}
