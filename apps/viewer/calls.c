/* The page's questions, each a POST of a JSON object that holds a scene. */
#include <stdlib.h>
#include <string.h>

#include "server.h"

/* Adds the JSON that a library call wrote to `*text`, and frees it. */
static zg_status put_result(json_object *object, const char *key, zg_status status, char **text,
                            zg_error *err) {
    if (!status && !put(object, key, json_tokener_parse(*text)))
        status = viewer_no_memory(err);
    zg_free(*text);
    *text = nullptr;
    return status;
}

/* The scene with its automatic choices made, and what the interface needs to know about it. */
static zg_status answer_resolve(zg_scene *scene, [[maybe_unused]] json_object *request,
                                json_object *answer, zg_error *err) {
    char *text = nullptr;
    zg_status status = put_result(answer, "scene", zg_scene_to_json(scene, &text, err), &text, err);
    if (status)
        return status;
    return put_result(answer, "description", zg_scene_describe(scene, &text, err), &text, err);
}

static zg_status answer_pick(zg_scene *scene, json_object *request, json_object *answer,
                             zg_error *err) {
    char *text = nullptr;
    int column = json_object_get_int(member(request, "column"));
    int row = json_object_get_int(member(request, "row"));
    return put_result(answer, "pick", zg_pick(scene, column, row, &text, err), &text, err);
}

static zg_status answer_arguments(zg_scene *scene, [[maybe_unused]] json_object *request,
                                  json_object *answer, zg_error *err) {
    char *text = nullptr;
    return put_result(answer, "arguments", zg_scene_to_arguments(scene, &text, err), &text, err);
}

zg_status calls_prepare(zg_viewer *viewer, const zg_scene *scene, zg_cancel *cancel,
                        zg_error *err) {
    json_object *start = json_object_new_object();
    zg_scene *copy = nullptr;
    char *text = nullptr;
    zg_status status = put_result(start, "asked", zg_scene_to_json(scene, &text, err), &text, err);
    if (!status)
        status = put_result(start, "options", zg_options(&text, err), &text, err);
    if (!status)
        status = zg_scene_copy(scene, &copy, err);
    if (!status)
        status = zg_scene_resolve(copy, cancel, err);
    if (!status)
        status = answer_resolve(copy, nullptr, start, err);
    const char *spelled = status ? nullptr : spell(start);
    if (!status && !(spelled && (viewer->start = strdup(spelled))))
        status = viewer_no_memory(err);
    zg_scene_close(&copy);
    json_object_put(start);
    return status;
}

static zg_status read_request(struct mg_connection *connection, json_object **request,
                              zg_error *err) {
    long long length = mg_get_request_info(connection)->content_length;
    if (length < 0 || length > MAX_MESSAGE_BYTES)
        return viewer_fail(err, ZG_ERR_LIMIT,
                           "a request must state its length, of at most %d bytes",
                           MAX_MESSAGE_BYTES);
    char *text = calloc(1, (size_t)length + 1);
    if (!text)
        return viewer_no_memory(err);
    zg_status status = mg_read(connection, text, (size_t)length) == length
                           ? parse_object(text, request, err)
                           : viewer_fail(err, ZG_ERR_USAGE, "the request was cut short");
    free(text);
    return status;
}

static int reply_json(struct mg_connection *connection, const char *text) {
    return reply(connection, 200, "application/json", text, strlen(text));
}

typedef zg_status call_answer(zg_scene *scene, json_object *request, json_object *answer,
                              zg_error *err);

static zg_status run_call(zg_viewer *viewer, struct mg_connection *connection, const char *name,
                          json_object *request, zg_error *err) {
    call_answer *call = strcmp(name, "resolve") == 0     ? answer_resolve
                        : strcmp(name, "pick") == 0      ? answer_pick
                        : strcmp(name, "arguments") == 0 ? answer_arguments
                                                         : nullptr;
    if (!call)
        return viewer_fail(err, ZG_ERR_USAGE, "there is no such call");
    json_object *answer = json_object_new_object();
    zg_scene *scene = nullptr;
    zg_status status = scene_of_message(viewer->engine, request, &scene, err);
    if (!status)
        status = zg_scene_resolve(scene, &viewer->stopping, err);
    if (!status)
        status = call(scene, request, answer, err);
    const char *text = status ? nullptr : spell(answer);
    if (text)
        reply_json(connection, text);
    else if (!status)
        status = viewer_no_memory(err);
    zg_scene_close(&scene);
    json_object_put(answer);
    return status;
}

typedef struct {
    zg_viewer *viewer;
    struct mg_connection *connection;
    const char *name;
} question;

static void *answer_question(void *argument) {
    const question *asked = argument;
    zg_viewer *viewer = asked->viewer;
    struct mg_connection *connection = asked->connection;
    const char *name = asked->name;
    json_object *request = nullptr;
    zg_error err;
    zg_status status = read_request(connection, &request, &err);
    if (!status && strcmp(name, "start") == 0)
        reply_json(connection, viewer->start);
    else if (!status && strcmp(name, "export") == 0)
        status = export_send(viewer, connection, request, &err);
    else if (!status)
        status = run_call(viewer, connection, name, request, &err);
    json_object_put(request);
    if (status)
        reply_text(connection, 400, err.message);
    return nullptr;
}

int calls_answer(zg_viewer *viewer, struct mg_connection *connection, const char *name) {
    return run_on_full_stack(answer_question, &(question){viewer, connection, name})
               ? 200
               : reply_text(connection, 503, "cannot start a thread");
}
