/* Layouts that make drawing slow, and what to do about each. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "align/patch.h"
#include "api/inspect.h"
#include "base/numbers.h"

#define MIB 1048576.0

typedef struct {
    const zg_image *image;
    zg_json_writer *out;
    json_object *list;
} adviser;

ZG_PRINTF(2) static void say(const adviser *advice, const char *format, ...) {
    char sentence[ZG_CELL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    zg_json_put_text(advice->out, advice->list, nullptr, sentence);
}

static double product(const int64_t *lengths, int count) {
    double total = 1;
    for (int i = 0; i < count; i++)
        total *= (double)lengths[i];
    return total;
}

static void advise_on_levels(const adviser *advice) {
    const zg_image *image = advice->image;
    int last = image->level_count - 1;
    zg_lattice finest = zg_lattice_of(image, 0), coarsest = zg_lattice_of(image, last);
    double mebibytes =
        product(coarsest.size, 3) * (double)zg_dtype_size(image->levels[last].dtype) / MIB;
    if (mebibytes > 128 || ZG_MAX(coarsest.size[ZG_X], coarsest.size[ZG_Y]) > 4096)
        say(advice, "%s, so an overview reads %.0f MiB for each channel. Add coarser levels.",
            last == 0 ? "There is no pyramid" : "The coarsest level is large", mebibytes);
    if (last > 0 && finest.size[ZG_Z] > 512 && coarsest.size[ZG_Z] == finest.size[ZG_Z])
        say(advice,
            "No level reduces z, so every 3D view reads all %" PRId64 " planes. Halve z too "
            "once voxels are about cubic.",
            finest.size[ZG_Z]);
    for (int level = 1; level <= last; level++) {
        double step =
            zg_lattice_of(image, level).scale[ZG_X] / zg_lattice_of(image, level - 1).scale[ZG_X];
        if (step > 4.5) {
            say(advice,
                "Level %d is %.3g times as coarse as level %d, so views between them read far "
                "more voxels than they show. Add levels in between.",
                level, step, level - 1);
            break;
        }
    }
}

static void advise_on_chunks(const adviser *advice) {
    const zg_image *image = advice->image;
    const zg_array_info *array = zg_ome_array(image, 0);
    zg_lattice finest = zg_lattice_of(image, 0);
    double bytes = product(array->chunk, array->rank) * (double)zg_dtype_size(array->dtype),
           count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= (double)zg_ceil_div(array->shape[axis], array->chunk[axis]);
    if (bytes > 8 * MIB)
        say(advice,
            "A chunk holds %.0f MiB, all of which is decoded for any voxel in it. About 1 MiB "
            "suits viewing.",
            bytes / MIB);
    if (bytes < 16384 && count > 10000 && !array->sharded)
        say(advice,
            "Level 0 has %.0f chunks of only %.0f bytes, and each costs a request. Use larger "
            "chunks, or shards.",
            count, bytes);
    if (finest.size[ZG_Z] >= 32 && finest.chunk[ZG_Z] == 1)
        say(advice, "Each chunk is one plane thick, so side views and 3D close-ups decode whole "
                    "planes. Chunks such as 64 x 64 x 64 suit 3D.");
    if (zg_image_size(image, image->time_axis) > 1 && array->chunk[image->time_axis] > 1)
        say(advice,
            "Each chunk spans %" PRId64 " time points, all decoded to show one. Keep one time "
            "point in a chunk.",
            array->chunk[image->time_axis]);
    if (bytes * count > 256 * MIB &&
        (strstr(array->codecs, "gzip") || strstr(array->codecs, "zlib")))
        say(advice, "gzip and zlib are slow to decode. Use zstd or lz4.");
}

static void advise_on_placement(const adviser *advice) {
    const zg_image *image = advice->image;
    for (int level = 1; level < image->level_count; level++)
        for (int axis = 0; axis < image->rank; axis++)
            if (image->levels[level].shift[axis] != 0)
                return;
    if (image->level_count > 1)
        say(advice,
            "The coarse levels have no translation, which is right only if they were made by "
            "striding. `ziggurat check` tells from the pixels.");
}

void zg_inspect_advise(const zg_image *stored, zg_json_writer *out, json_object *list) {
    adviser advice = {stored, out, list};
    advise_on_levels(&advice);
    advise_on_chunks(&advice);
    advise_on_placement(&advice);
}
