#include "output/ffmpeg.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"

/* In a process group of its own, so that Ctrl-C reaches only us, and we decide how it ends. */
static int spawn(const char *const *arguments, int channel, zg_ffmpeg *ffmpeg) {
    const char *line[64] = {"ffmpeg", "-nostdin", "-loglevel", "error"};
    for (size_t count = 4; *arguments; count++) {
        assert(count + 1 < ZG_COUNT(line));
        line[count] = *arguments++;
    }
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    const int streams[] = {channel, channel, ffmpeg->messages};
    int cause = 0;
    for (int stream = 0; stream < 3 && cause == 0; stream++)
        cause = posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    if (cause == 0)
        cause = posix_spawnp(&ffmpeg->process, line[0], &actions, &attributes, (char *const *)line,
                             environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

zg_status zg_ffmpeg_start(const char *const *arguments, zg_ffmpeg *ffmpeg, zg_error *err) {
    /* A socket, because a write to a broken pipe would raise SIGPIPE in the caller's program. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return zg_fail(err, ZG_ERR_IO, "cannot start ffmpeg: %s", strerror(errno));
    *ffmpeg = (zg_ffmpeg){.channel = ends[0], .messages = memfd_create("ffmpeg", MFD_CLOEXEC)};
    int cause = ffmpeg->messages < 0 ? errno : spawn(arguments, ends[1], ffmpeg);
    close(ends[1]);
    if (cause == 0)
        return ZG_OK;
    close(ffmpeg->channel);
    if (ffmpeg->messages >= 0)
        close(ffmpeg->messages);
    if (cause == ENOENT)
        return zg_fail(err, ZG_ERR_NOT_FOUND,
                       "video needs ffmpeg, which is not on the PATH: install it, or use numbered "
                       "frames such as 'frames/%%04d.png'");
    return zg_fail(err, ZG_ERR_IO, "cannot start ffmpeg: %s", strerror(cause));
}

bool zg_ffmpeg_send(const zg_ffmpeg *ffmpeg, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(ffmpeg->channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += (size_t)ZG_MAX(sent, 0);
    }
    return true;
}

bool zg_ffmpeg_receive(const zg_ffmpeg *ffmpeg, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(ffmpeg->channel, (char *)bytes + done, size - done, MSG_WAITALL);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += (size_t)ZG_MAX(got, 0);
    }
    return true;
}

zg_status zg_ffmpeg_finish(zg_ffmpeg *ffmpeg, zg_status status, zg_error *err) {
    if (status != ZG_OK)
        kill(ffmpeg->process, SIGKILL);
    close(ffmpeg->channel);
    int outcome = 0;
    while (waitpid(ffmpeg->process, &outcome, 0) < 0 && errno == EINTR) {
    }
    /* Some releases report a full disk, and still exit with 0. */
    char said[512] = "";
    bool complained = pread(ffmpeg->messages, said, sizeof said - 1, 0) > 0 && said[0] != '\0';
    close(ffmpeg->messages);
    complained = complained && (strstr(said, "Error") || strstr(said, "error"));
    if (status != ZG_OK || (outcome == 0 && !complained))
        return status;
    said[strcspn(said, "\n")] = '\0';
    return zg_fail(err, ZG_ERR_IO, "ffmpeg failed: %s",
                   *said                  ? said
                   : WIFSIGNALED(outcome) ? strsignal(WTERMSIG(outcome))
                                          : "it gave no reason");
}
