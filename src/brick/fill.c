#include "brick/fill.h"

#include <string.h>

#include "brick/bounds.h"
#include "image/convert.h"

/* Rows to copy, with steps in bytes. */
typedef struct {
    const char *in;
    char *out;
    ptrdiff_t in_row, in_plane, out_row, out_plane;
    int rows, planes;
} copying;

#define EACH_ROW(job, statement)                                                                   \
    for (int z = 0; z < (job).planes; z++) {                                                       \
        const char *in = (job).in + z * (job).in_plane;                                            \
        char *out = (job).out + z * (job).out_plane;                                               \
        for (int y = 0; y < (job).rows; y++, in += (job).in_row, out += (job).out_row) {           \
            statement;                                                                             \
        }                                                                                          \
    }

/* Two moves of `width` bytes, which may overlap, copy any row up to twice as long. */
#define SHORT_ROWS(width)                                                                          \
    EACH_ROW(job, memcpy(out, in, width);                                                          \
             memcpy(out + bytes - (width), in + bytes - (width), width))

/* A brick's rows are too short to call memcpy for, and a border's are a single voxel. */
ZG_VECTORISED static void copy_rows(copying job, size_t bytes) {
    if (bytes == 1)
        EACH_ROW(job, *out = *in)
    else if (bytes == 2)
        EACH_ROW(job, memcpy(out, in, 2))
    else if (bytes <= 4)
        SHORT_ROWS(2)
    else if (bytes <= 8)
        SHORT_ROWS(4)
    else if (bytes <= 16)
        SHORT_ROWS(8)
    else if (bytes <= 32)
        SHORT_ROWS(16)
    else if (bytes <= 64)
        SHORT_ROWS(32)
    else if (bytes <= 80)
        EACH_ROW(job, memcpy(out, in, 64); memcpy(out + bytes - 16, in + bytes - 16, 16))
    else
        EACH_ROW(job, memcpy(out, in, bytes))
}

static copying rows_of(const zg_slot_layout *layout, void *slot, const zg_slot_box *box) {
    copying job = {.rows = box->size[1], .planes = box->size[2]};
    job.out_row = layout->size[0] * (ptrdiff_t)layout->element;
    job.out_plane = layout->size[1] * job.out_row;
    job.out = (char *)slot + ZG_SLOT_VOXELS_AT + box->at[2] * job.out_plane +
              box->at[1] * job.out_row + box->at[0] * (ptrdiff_t)layout->element;
    return job;
}

void zg_slot_copy(const zg_slot_layout *layout, void *slot, const zg_slot_box *box, zg_dtype type,
                  const void *data, const int64_t strides[3]) {
    copying job = rows_of(layout, slot, box);
    job.in = data;
    job.in_row = strides[1] * (ptrdiff_t)zg_dtype_size(type);
    job.in_plane = strides[2] * (ptrdiff_t)zg_dtype_size(type);
    if (layout->converted)
        EACH_ROW(job, zg_row_to_floats(type, in, strides[0], box->size[0], (float *)out))
    else if (strides[0] == 1 || box->size[0] == 1)
        copy_rows(job, (size_t)box->size[0] * layout->element);
    else
        EACH_ROW(job, zg_row_copy(layout->element, in, strides[0], box->size[0], out))
}

/* Grows `filled` to the slot's whole length along `axis`, by repeating its outer faces. */
static void repeat_edges(const zg_slot_layout *layout, zg_slot *slot, zg_slot_box *filled,
                         int axis) {
    int first = filled->at[axis], last = first + filled->size[axis] - 1;
    zg_slot_box face = *filled;
    face.size[axis] = 1;
    for (int at = 0; at < layout->size[axis]; at = at + 1 == first ? last + 1 : at + 1) {
        if (at >= first && at <= last)
            continue;
        face.at[axis] = at;
        copying job = rows_of(layout, slot, &face);
        face.at[axis] = at < first ? first : last;
        job.in = rows_of(layout, slot, &face).out;
        job.in_row = job.out_row;
        job.in_plane = job.out_plane;
        copy_rows(job, (size_t)face.size[0] * layout->element);
    }
    filled->at[axis] = 0;
    filled->size[axis] = layout->size[axis];
}

ZG_VECTORISED static void flip_top_bits(void *voxels, size_t count, size_t element) {
    if (element == 1)
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)voxels)[i] ^= 0x80U;
    else
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)voxels)[i] ^= 0x8000U;
}

void zg_slot_make_uniform(const zg_slot_layout *layout, zg_slot *header, zg_dtype type,
                          const void *value) {
    header->stored = ZG_STORED_UNIFORM;
    header->bounds_at = 0;
    if (layout->labels) {
        static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low word comes first");
        memcpy(header->id, value, layout->element);
        return;
    }
    zg_row_to_floats(type, value, 0, 1, &header->low);
    header->high = header->low -= header->bias;
}

void zg_slot_finish(const zg_slot_layout *layout, zg_slot *slot, const zg_slot_box *filled) {
    zg_slot_box box = *filled;
    for (int axis = 0; axis < 3; axis++)
        repeat_edges(layout, slot, &box, axis);
    char *voxels = (char *)(slot + 1);
    if (memcmp(voxels, voxels + layout->element, (layout->voxels - 1) * layout->element) == 0) {
        zg_slot_make_uniform(layout, slot, layout->copied_type, voxels);
        return;
    }
    if (layout->flipped)
        flip_top_bits(voxels, layout->voxels, layout->element);
    slot->low = -INFINITY; /* tiles keep these: nothing skips them */
    slot->high = INFINITY;
    if (layout->bounds_at && layout->labels)
        zg_bound_labels(slot, (int)layout->element);
    else if (layout->bounds_at)
        zg_bound_image(slot);
}
