#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "server.h"

zg_status scratch_open(char folder[PATH_MAX], zg_error *err) {
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/')
        parent = "/tmp";
    snprintf(folder, PATH_MAX, "%s/ziggurat-XXXXXX", parent);
    if (mkdtemp(folder))
        return ZG_OK;
    folder[0] = '\0';
    return viewer_fail(err, ZG_ERR_IO, "cannot make a folder in %s: %s", parent, strerror(errno));
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int kind, [[maybe_unused]] struct FTW *place) {
    return remove(path);
}

void scratch_remove(const char *folder) {
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
