/* Opens the user's browser. Any user can read a command line, so the browser is given a private
 * file that leads to the address. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server.h"

static zg_status write_launcher(const char *path, const char *address, zg_error *err) {
    FILE *file = fopen(path, "we");
    if (file) {
        fprintf(file,
                "<!doctype html><title>Ziggurat</title>\n"
                "<meta http-equiv=\"refresh\" content=\"0;url=%s\"><a href=\"%s\">Ziggurat</a>\n",
                address, address);
        if (fclose(file) == 0)
            return ZG_OK;
    }
    return viewer_fail(err, ZG_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

static void *reap(void *child) {
    waitpid((pid_t)(intptr_t)child, nullptr, 0);
    return nullptr;
}

/* In a session of its own, so that Ctrl-C stops the viewer and not the browser. Returns an errno.
 */
static int launch(char *const arguments[]) {
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    int failure = posix_spawn_file_actions_init(&streams);
    if (failure)
        return failure;
    for (int stream = 0; stream < 3 && !failure; stream++)
        failure = posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
    pid_t child = 0;
    if (!failure && !(failure = posix_spawnattr_init(&attributes))) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
        failure = posix_spawnp(&child, arguments[0], &streams, &attributes, arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&streams);
    pthread_t reaper;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the thread's argument is the process id */
    if (!failure && pthread_create(&reaper, nullptr, reap, (void *)(intptr_t)child) == 0)
        pthread_detach(reaper);
    return failure;
}

zg_status zg_viewer_open_browser(zg_viewer *viewer, zg_error *err) {
    zg_status status = viewer->launcher[0] ? ZG_OK : scratch_open(viewer->launcher, err);
    if (status)
        return status;
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/open.html", viewer->launcher);
    if ((status = write_launcher(path, viewer->address, err)))
        return status;
    int failure = launch((char *[]){"xdg-open", path, nullptr});
    return failure ? viewer_fail(err, ZG_ERR_IO, "cannot run xdg-open: %s", strerror(failure))
                   : ZG_OK;
}
