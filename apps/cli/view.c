/* ziggurat view: serves the viewer until Ctrl-C. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "viewer.h"

/* Over SSH a display is forwarded, if there is one, and a browser on it is far slower than a
 * tunnel. */
static bool has_own_screen(void) {
    return !getenv("SSH_CONNECTION") && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY"));
}

static void print_tunnel(int port) {
    char machine[256] = "MACHINE";
    gethostname(machine, sizeof machine - 1);
    const char *user = getenv("USER");
    fprintf(stderr,
            "From another machine, run this there and then open the address:\n"
            "  ssh -N -L %d:127.0.0.1:%d %s%s%s\n",
            port, port, user ? user : "", user ? "@" : "", machine);
}

static zg_status run(cli_call *call, zg_error *err) {
    long port = 0;
    zg_status status = cli_integer(call, "port", 0, 65535, &port, err);
    if (status)
        return status;
    const zg_viewer_settings settings = {
        .host = cli_value(call, "host"), .port = (int)port, .cancel = call->cancel};
    /* Threads come and go with tabs, and each heap of their own would keep its peak for good. */
    mallopt(M_ARENA_MAX, 2);
    /* Frames of changing sizes would leave holes in the heaps. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    zg_viewer *viewer = nullptr;
    if ((status = zg_viewer_start(call->engine, call->scene, &settings, &viewer, err)))
        return status;
    printf("The viewer is at %s\n", zg_viewer_address(viewer));
    fflush(stdout);
    cli_print_notices(call);

    bool opened = !cli_value(call, "no-browser") && has_own_screen() &&
                  zg_viewer_open_browser(viewer, nullptr) == ZG_OK;
    if (!opened && !settings.host)
        print_tunnel(zg_viewer_port(viewer));
    fputs("Press Ctrl-C to stop.\n", stderr);
    while (!__atomic_load_n(&call->cancel->requested, __ATOMIC_RELAXED))
        usleep(100000);
    zg_viewer_stop(&viewer);
    return ZG_OK;
}

static const cli_option options[] = {
    {.name = "port", .argument = "N", .help = "The port to listen on (any free one)"},
    {.name = "host",
     .argument = "ADDRESS",
     .help =
         "The IPv4 address to listen on (127.0.0.1); on any other, pictures and the token cross the network unencrypted"},
    {.name = "no-browser", .help = "Only print the address"},
    {0}};

const cli_command cli_view = {.name = "view",
                              .usage = "SOURCE [view] [--port N] [--no-browser]",
                              .summary =
                                  "Explore a source in the browser, here or through an SSH tunnel",
                              .takes = CLI_SOURCE | CLI_VIEW | CLI_ENGINE,
                              .options = options,
                              .run = run};
