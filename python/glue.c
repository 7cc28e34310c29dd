/* What ctypes cannot do: stop a call on Ctrl-C, fail safely in a callback, and make many calls
 * quickly. */
#include <signal.h>
#include <string.h>

#include <ziggurat/ziggurat.h>

ZG_API zg_cancel *zg_python_watch_interrupt(void);
ZG_API bool zg_python_unwatch_interrupt(void);
ZG_API zg_status zg_python_render(const zg_scene *scene, const char *options, bool as_values,
                                  void *out, int shape[3], zg_cancel *cancel, zg_error *err);
ZG_API zg_source_read zg_python_read;
ZG_API zg_status zg_python_draw(void *user, const zg_frame_request *frame, uint8_t *rgb,
                                zg_error *err);
ZG_API zg_frame_supplier zg_python_supply;

/* Only the main thread watches, so one of each is enough. */
static zg_cancel interrupt;
static struct sigaction pythons_action;
static bool watching;
static volatile sig_atomic_t interrupted;

/* A second Ctrl-C goes to Python, which can then break out of a callback that hangs. */
static void on_interrupt(int signal_number) {
    interrupted = true;
    zg_cancel_request(&interrupt);
    sigaction(signal_number, &pythons_action, nullptr);
}

/* Python runs its own handler only between bytecodes, which is after the call. */
zg_cancel *zg_python_watch_interrupt(void) {
    interrupt = (zg_cancel){};
    interrupted = false;
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, nullptr, &pythons_action);
    watching = !sigaction(SIGINT, &action, nullptr);
    return &interrupt;
}

/* Whether Ctrl-C came. */
bool zg_python_unwatch_interrupt(void) {
    if (!watching)
        return false;
    watching = false;
    sigaction(SIGINT, &pythons_action, nullptr);
    return interrupted;
}

/* Draws a copy of the scene with `options` applied. If `shape` is not that of the result, it is
 * corrected instead, and nothing is drawn. */
zg_status zg_python_render(const zg_scene *scene, const char *options, bool as_values, void *out,
                           int shape[3], zg_cancel *cancel, zg_error *err) {
    zg_scene *copy = nullptr;
    zg_status status = zg_scene_copy(scene, &copy, err);
    if (status == ZG_OK && options)
        status = zg_scene_update(copy, options, err);
    if (status == ZG_OK)
        status = zg_scene_resolve(copy, cancel, err);
    if (status == ZG_OK) {
        int picture[3] = {0, 0, 3}, values[3];
        zg_scene_shape(copy, &picture[1], &picture[0], nullptr);
        zg_scene_shape(copy, &values[2], &values[1], &values[0]);
        if (memcmp(shape, as_values ? values : picture, sizeof values) != 0)
            memcpy(shape, as_values ? values : picture, sizeof values);
        else
            status = as_values ? zg_render_values(copy, out, cancel, err)
                               : zg_render(copy, out, cancel, err);
    }
    zg_scene_close(&copy);
    return status;
}

/* When an exception escapes a callback, as a signal handler's can, ctypes returns an undefined
 * value. So a callback returns nothing, and sets `done` as its last act. */
typedef void python_callback(int64_t number, const void *first, const void *second, void *out,
                             bool *done);

static zg_status call_python(void *user, int64_t number, const void *first, const void *second,
                             void *out, zg_error *err) {
    bool done = false;
    (*(python_callback *const *)user)(number, first, second, out, &done);
    if (!done && err)
        *err = (zg_error){ZG_ERR_IO, "a Python function raised an exception"};
    return done ? ZG_OK : ZG_ERR_IO;
}

zg_status zg_python_read(void *user, int level, const int64_t *start, const int64_t *size,
                         void *out, zg_error *err) {
    return call_python(user, level, start, size, out, err);
}

zg_status zg_python_draw(void *user, const zg_frame_request *frame, uint8_t *rgb, zg_error *err) {
    return call_python(user, 0, frame, nullptr, rgb, err);
}

zg_status zg_python_supply(void *user, int64_t index, uint8_t *rgb, zg_error *err) {
    return call_python(user, index, nullptr, nullptr, rgb, err);
}
