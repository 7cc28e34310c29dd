/* Turning a batch's reads into requests, with neighbouring ranges of one key in one. */
#ifndef ZG_STORE_MERGE_H
#define ZG_STORE_MERGE_H

#include "store/server.h"

/* `order` and `fetches` have room for one item a read. Fetch f serves the reads
 * order[f.first] to order[f.first + f.count - 1]. Returns the number of fetches. */
size_t zg_merge_reads(const zg_read_batch *batch, size_t budget, bool ignores_ranges,
                      const zg_read **order, zg_fetch *fetches);

#endif
