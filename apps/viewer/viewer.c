/* Starting and stopping the server, and routing its requests.
 *
 * The page is at /?token=TOKEN, and all else under /TOKEN/. There is no cookie, because a browser
 * would send it to every other user's server on the same machine. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server.h"

static const char socket_name[] = "frames";

/* For the frames of a few large tabs, and the buffers of their loads. */
static const size_t reserved_bytes = (size_t)384 << 20;

static const asset *asset_named(const char *name) {
    for (const asset *file = viewer_assets; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return nullptr;
}

/* The page links to its files under a placeholder that is as long as the token. */
static int send_page(const zg_viewer *viewer, struct mg_connection *connection) {
    static const char placeholder[TOKEN_LENGTH + 1] = "THE-SERVER-PUTS-THE-TOKEN-HERE--";
    const asset *page = asset_named("index.html");
    char *text = strdup((const char *)page->text);
    if (!text)
        return reply_text(connection, 500, "out of memory");
    for (char *at = text; (at = strstr(at, placeholder));)
        memcpy(at, viewer->access.token, TOKEN_LENGTH);
    int code = reply(connection, 200, page->type, text, strlen(text));
    free(text);
    return code;
}

static bool asks_for_page(const zg_viewer *viewer, const struct mg_request_info *request) {
    char token[TOKEN_LENGTH + 1];
    const char *query = request->query_string;
    return strcmp(request->local_uri, "/") == 0 && query &&
           mg_get_var(query, strlen(query), "token", token, sizeof token) == TOKEN_LENGTH &&
           access_has_token(&viewer->access, token);
}

/* What follows /TOKEN/, or nullptr. */
static const char *name_after_token(const zg_viewer *viewer, const char *path) {
    if (*path != '/' || !access_has_token(&viewer->access, path + 1))
        return nullptr;
    return path[1 + TOKEN_LENGTH] == '/' ? path + TOKEN_LENGTH + 2 : nullptr;
}

/* Every request comes here first. Only a WebSocket that has passed the checks goes further. */
static int route(struct mg_connection *connection) {
    const struct mg_request_info *request = mg_get_request_info(connection);
    zg_viewer *viewer = request->user_data;
    if (!request->local_uri ||
        !access_allows_site(&viewer->access, mg_get_header(connection, "Host"),
                            mg_get_header(connection, "Origin")))
        return reply_text(connection, 403, "This server does not answer to that host or origin.");
    bool is_get = strcmp(request->request_method, "GET") == 0;
    if (is_get && asks_for_page(viewer, request))
        return send_page(viewer, connection);
    const char *name = name_after_token(viewer, request->local_uri);
    if (!name)
        return reply_text(connection, 403,
                          "Open the whole address that Ziggurat printed, with its token.");
    if (strcmp(request->request_method, "POST") == 0)
        return calls_answer(viewer, connection, name);
    if (is_get && strcmp(name, socket_name) == 0)
        return 0;
    const asset *file = is_get ? asset_named(name) : nullptr;
    return file ? reply(connection, 200, file->type, file->text, strlen((const char *)file->text))
                : reply_text(connection, 404, "There is no such file.");
}

/* CivetWeb gives the system's reason for a failed start only in its log. */
static thread_local char first_complaint[256];

static int note_complaint([[maybe_unused]] const struct mg_connection *connection,
                          const char *message) {
    if (!first_complaint[0])
        snprintf(first_complaint, sizeof first_complaint, "%s", message);
    return 1;
}

static zg_status listen_on(zg_viewer *viewer, const char *host, int port, zg_error *err) {
    char endpoint[32];
    snprintf(endpoint, sizeof endpoint, "%s:%d", host, port);
    /* A WebSocket holds a thread for as long as it is open. Pings find tabs that have vanished. */
    const char *options[] = {"listening_ports",
                             endpoint,
                             "num_threads",
                             "32",
                             "tcp_nodelay",
                             "1",
                             "enable_websocket_ping_pong",
                             "yes",
                             "websocket_timeout_ms",
                             "10000",
                             nullptr};
    const struct mg_callbacks callbacks = {.begin_request = route, .log_message = note_complaint};
    first_complaint[0] = '\0';
    viewer->context = mg_start(&callbacks, viewer, options);
    struct mg_server_port bound;
    if (!viewer->context || mg_get_server_ports(viewer->context, 1, &bound) != 1)
        return viewer_fail(err, ZG_ERR_IO, "the viewer could not start: %s", first_complaint);
    viewer->port = bound.port;
    snprintf(viewer->host, sizeof viewer->host, "%s", host);
    snprintf(viewer->address, sizeof viewer->address, "http://%s:%d/?token=%s", viewer->access.host,
             viewer->port, viewer->access.token);

    char path[TOKEN_LENGTH + sizeof socket_name + 2];
    snprintf(path, sizeof path, "/%s/%s", viewer->access.token, socket_name);
    socket_listen(viewer, path);
    return ZG_OK;
}

zg_status zg_viewer_start(zg_engine *engine, const zg_scene *scene,
                          const zg_viewer_settings *settings, zg_viewer **viewer, zg_error *err) {
    *viewer = nullptr;
    if (settings->port < 0 || settings->port > 65535)
        return viewer_fail(err, ZG_ERR_USAGE, "the port must be from 0 to 65535");
    if (!mg_check_feature(MG_FEATURES_WEBSOCKET))
        return viewer_fail(err, ZG_ERR_UNSUPPORTED, "CivetWeb was built without WebSockets");
    zg_viewer *made = calloc(1, sizeof *made);
    if (!made)
        return viewer_no_memory(err);
    mg_init_library(MG_FEATURES_WEBSOCKET);
    *made = (zg_viewer){.engine = engine, .lock = PTHREAD_MUTEX_INITIALIZER};
    const char *host = settings->host ? settings->host : "127.0.0.1";
    zg_status status = access_init(&made->access, host, err);
    if (!status)
        status = zg_engine_reserve(engine, reserved_bytes, err);
    if (!status)
        status = calls_prepare(made, scene, settings->cancel, err);
    if (!status) {
        zg_engine_seal(engine);
        status = listen_on(made, host, settings->port, err);
    }
    if (status)
        zg_viewer_stop(&made);
    *viewer = made;
    return status;
}

const char *zg_viewer_address(const zg_viewer *viewer) {
    return viewer->address;
}

int zg_viewer_port(const zg_viewer *viewer) {
    return viewer->port;
}

static void *stop_after_farewells(void *context) {
    usleep(20000);
    mg_stop(context);
    return nullptr;
}

/* CivetWeb's threads look for a stop only every two seconds, unless their sockets wake them. So
 * tabs are asked to close, and the listener is knocked on. */
static void stop_promptly(zg_viewer *viewer) {
    pthread_t stopper;
    if (pthread_create(&stopper, nullptr, stop_after_farewells, viewer->context) != 0) {
        mg_stop(viewer->context);
        return;
    }
    socket_close_all(viewer);
    bool listening = true;
    while (listening) {
        usleep(10000);
        struct mg_connection *knock = mg_connect_client(viewer->host, viewer->port, 0, nullptr, 0);
        listening = knock;
        if (knock)
            mg_close_connection(knock);
    }
    pthread_join(stopper, nullptr);
}

void zg_viewer_stop(zg_viewer **viewer) {
    if (!*viewer)
        return;
    atomic_store(&(*viewer)->stopped, true);
    zg_cancel_request(&(*viewer)->stopping);
    if ((*viewer)->context)
        stop_promptly(*viewer);
    mg_exit_library();
    if ((*viewer)->launcher[0])
        scratch_remove((*viewer)->launcher);
    free((*viewer)->start);
    free(*viewer);
    *viewer = nullptr;
}
