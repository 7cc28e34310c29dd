#include "scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/store.h"

static char folder[ZG_KEY_SIZE];

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int kind, struct FTW *place) {
    return place->level ? remove(path) : 0;
}

static void remove_folder(void) {
    rmdir(scratch_reset());
}

const char *scratch_reset(void) {
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/ziggurat-fuzz-XXXXXX", parent ? parent : "/tmp");
        if (!mkdtemp(folder) || atexit(remove_folder) != 0)
            abort();
    }
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return folder;
}

const char *scratch_write(const char *key, const void *data, size_t size) {
    static char path[2 * ZG_KEY_SIZE];
    char inside[ZG_KEY_SIZE];
    if (!*folder)
        scratch_reset();
    if (zg_path_join("", key, inside, nullptr) != ZG_OK)
        return folder;
    snprintf(path, sizeof path, "%s/%s", folder, inside);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "wb");
    if (file) {
        fwrite(data, 1, size, file);
        fclose(file);
    }
    return path;
}
