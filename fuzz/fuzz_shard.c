/* A shard, with its indexes and its encoded chunks. The first byte picks the layout. Most have no
 * checksum, which would stop nearly every input early. */
#include <stdio.h>

#include "base/numbers.h"
#include "scratch.h"
#include "whole_array.h"

#define SHARDS(shape, codecs, index, at)                                                           \
    "{'name':'sharding_indexed','configuration':{'chunk_shape':" shape ",'codecs':[" codecs        \
    "],'index_codecs':[" index "],'index_location':'" at "'}}"
#define PLAIN(shape, codecs) SHARDS(shape, codecs, "'bytes'", "end")

static const char *const layouts[] = {
    PLAIN("[8,8]", "'bytes'"),
    SHARDS("[8,16]", "'bytes','zstd'", "'bytes'", "start"),
    SHARDS("[8,8]", "'bytes','crc32c'", "'bytes','crc32c'", "end"),
    PLAIN("[8,16]", PLAIN("[8,8]", "'bytes','gzip'")),
    PLAIN("[8,16]", SHARDS("[4,16]", "'bytes'", "'bytes'", "start")) ",'shuffle'",
    PLAIN("[16,16]", "'bytes','blosc'"),
    PLAIN("[8,16]", "'delta','bytes','lz4'"),
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    char metadata[1024];
    int length = snprintf(metadata, sizeof metadata,
                          "{'node_type':'array','shape':[16,16],'data_type':'uint16','codecs':[%s],"
                          "'chunk_key_encoding':'v2','chunk_grid':{'name':'regular',"
                          "'configuration':{'chunk_shape':[16,16]}}}",
                          layouts[*data % ZG_COUNT(layouts)]);
    for (char *c = metadata; *c; c++)
        *c = *c == '\'' ? '"' : *c;
    const char *folder = scratch_reset();
    scratch_write("zarr.json", metadata, (size_t)length);
    scratch_write("0.0", data + 1, size - 1);
    read_whole_array(folder);
    return 0;
}
