/* Decoded chunks that are likely to be wanted again. Safe from several threads at once.
 *
 * Keeping a chunk costs a copy, so only those are kept that a reader marks, and all of a remote
 * image's. */
#ifndef ZG_IMAGE_CHUNK_CACHE_H
#define ZG_IMAGE_CHUNK_CACHE_H

#include "image/image.h"

typedef struct zg_chunk_cache zg_chunk_cache;

zg_status zg_chunk_cache_open(size_t budget, zg_chunk_cache **cache, zg_error *err);
void zg_chunk_cache_close(zg_chunk_cache **cache);

/* 0 for nullptr. */
size_t zg_chunk_cache_budget(const zg_chunk_cache *cache);

/* Bytes held now; never more than the budget. */
size_t zg_chunk_cache_bytes(zg_chunk_cache *cache);

/* As zg_image_read, and keeps chunk i in io->chunks if keep[i]. `keep` may be nullptr. */
zg_status zg_image_read_keeping(const zg_image *image, int level, const zg_chunk_batch *batch,
                                const bool *keep, const zg_io *io, zg_error *err);

/* The same, with `state` given to the image's source in place of its own. */
zg_status zg_chunk_cache_read(const zg_image *image, void *state, int level,
                              const zg_chunk_batch *batch, const bool *keep, const zg_io *io,
                              zg_error *err);

#endif
