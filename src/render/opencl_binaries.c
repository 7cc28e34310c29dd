#include "render/opencl_binaries.h"

#include <fcntl.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { NAME_SIZE = 64, LARGEST_BINARY = 256 << 20 };

uint64_t zg_binary_key(uint64_t key, const char *text) {
    return crc64_ecma_refl(key, (const unsigned char *)text, strlen(text) + 1);
}

/* A driver runs what it is given, so only a folder that nobody else can write to will do. */
static int open_folder(bool create) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool named = cache && cache[0] == '/';
    if (!named && (!home || home[0] != '/'))
        return -1;
    char path[PATH_MAX];
    int length =
        snprintf(path, sizeof path, "%s%s/ziggurat", named ? cache : home, named ? "" : "/.cache");
    if (length >= (int)sizeof path)
        return -1;
    if (create) {
        char *last_slash = strrchr(path, '/');
        *last_slash = 0;
        (void)mkdir(path, S_IRWXU);
        *last_slash = '/';
        (void)mkdir(path, S_IRWXU);
    }
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat facts;
    if (folder >= 0 && (fstat(folder, &facts) != 0 || facts.st_uid != geteuid() ||
                        (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0)) {
        close(folder);
        return -1;
    }
    return folder;
}

static int open_binary(uint64_t key, int flags) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "opencl-%016" PRIx64, key);
    int folder = open_folder((flags & O_CREAT) != 0);
    if (folder < 0)
        return -1;
    int file = openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    close(folder);
    return file;
}

/* A file is the binary and then a checksum that starts from the key. One that is cut short, or that
 * two processes are writing at once, fails it. */
unsigned char *zg_binary_load(uint64_t key, size_t *size) {
    int file = open_binary(key, O_RDONLY);
    if (file < 0)
        return nullptr;
    uint64_t checksum = 0;
    off_t length = lseek(file, 0, SEEK_END);
    bool plausible = length > (off_t)sizeof checksum && length <= LARGEST_BINARY;
    unsigned char *binary = plausible ? malloc((size_t)length) : nullptr;
    bool whole = binary && pread(file, binary, (size_t)length, 0) == length;
    close(file);
    if (whole) {
        *size = (size_t)length - sizeof checksum;
        memcpy(&checksum, binary + *size, sizeof checksum);
        if (checksum == crc64_ecma_refl(key, binary, *size))
            return binary;
    }
    free(binary);
    return nullptr;
}

void zg_binary_save(uint64_t key, const unsigned char *binary, size_t size) {
    int file = open_binary(key, O_WRONLY | O_CREAT | O_TRUNC);
    if (file < 0)
        return;
    uint64_t checksum = crc64_ecma_refl(key, binary, size);
    struct iovec pieces[] = {{(void *)binary, size}, {&checksum, sizeof checksum}};
    ssize_t written = writev(file, pieces, 2);
    (void)written;
    close(file);
}
