/* A zip archive's table of contents.
 *
 * libzip reads one entry at a time and hides where it lies. Knowing that turns entries into byte
 * ranges of the archive, which any store reads in parallel, locally or over a network. */
#ifndef ZG_STORE_ZIP_DIRECTORY_H
#define ZG_STORE_ZIP_DIRECTORY_H

#include "store/store.h"

enum { ZG_ZIP_STORED = 0, ZG_ZIP_DEFLATED = 8, ZG_ZIP_HEADER_SIZE = 30 };

typedef struct {
    const char *name;
    uint64_t header, end; /* where its local header starts, and where the next thing does */
    uint64_t packed_size, size;
    _Atomic uint64_t data; /* where its data starts; 0 until the local header has been read */
    uint32_t crc;
    uint16_t method;
    bool encrypted;
} zg_zip_entry;

/* Files only, sorted by name, each name once. */
typedef struct {
    zg_zip_entry *entries;
    size_t count;
    char *names;
} zg_zip_directory;

/* Reads the archive that is the key "" of `file`. Clear `directory` afterwards, even on failure. */
zg_status zg_zip_directory_read(zg_store *file, const zg_io *io, zg_zip_directory *directory,
                                zg_error *err);
void zg_zip_directory_clear(zg_zip_directory *directory);

/* The first entry whose name does not sort before `name`, or `count`. */
size_t zg_zip_seek(const zg_zip_directory *directory, const char *name);

#endif
