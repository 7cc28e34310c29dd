/* A mosaic's chunks, put together from the fields that they reach. All those fields are opened in
 * a few round trips and read in one, and each of their chunks is decoded once. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/convert.h"
#include "ome/multiscale.h"
#include "ome/tile.h"
#include "zarr/element.h"

enum { MAX_CANVASES = 1024 }; /* at once, which bounds the fields that are open */

/* A canvas reaches into a cell. */
typedef struct {
    int64_t cell[2];
    const zg_well *well;
    zg_canvas *canvas;
} contact;

typedef struct {
    const zg_mosaic *mosaic;
    int level;
    const zg_io *io;
    const zg_chunk_batch *batch;
    size_t first;                     /* the position of the first canvas in the batch */
    alignas(8) unsigned char fill[8]; /* in the mosaic's type */

    zg_canvas *canvases;
    size_t canvas_count;
    contact *contacts;   /* by well, then cell */
    zg_canvas **touched; /* the canvas of each contact */
    size_t contact_count;
    zg_tile *tiles; /* at most one for each contact */
    size_t tile_count;
} assembly;

/* Counts the canvas's contacts, and lists them too once there is room. */
static void find_contacts(assembly *work, zg_canvas *canvas) {
    const zg_plate *plate = work->mosaic->plate;
    int64_t low[2], high[2];
    for (int side = 0; side < 2; side++) {
        int axis = work->mosaic->image->space_axis[side];
        int64_t cell = work->mosaic->cell[work->level][side];
        int64_t cells = (int64_t)plate->wells.side[side] * plate->field_side[side];
        low[side] = canvas->region.start[axis] / cell;
        high[side] =
            ZG_MIN((canvas->region.start[axis] + canvas->region.size[axis] - 1) / cell, cells - 1);
    }
    for (int64_t y = low[ZG_Y]; y <= high[ZG_Y]; y++)
        for (int64_t x = low[ZG_X]; x <= high[ZG_X]; x++) {
            const zg_well *well = zg_wells_at(&plate->wells, (int)(x / plate->field_side[ZG_X]),
                                              (int)(y / plate->field_side[ZG_Y]));
            if (well && work->contacts)
                work->contacts[work->contact_count] = (contact){{x, y}, well, canvas};
            work->contact_count += well != nullptr;
        }
}

static int by_well_then_cell(const void *left, const void *right) {
    const contact *a = left, *b = right;
    if (a->well != b->well)
        return a->well < b->well ? -1 : 1;
    int side = a->cell[ZG_Y] != b->cell[ZG_Y] ? ZG_Y : ZG_X;
    return (a->cell[side] > b->cell[side]) - (a->cell[side] < b->cell[side]);
}

static zg_status list_contacts(assembly *work, zg_error *err) {
    for (size_t i = 0; i < work->canvas_count; i++)
        find_contacts(work, &work->canvases[i]);
    work->contacts = calloc(work->contact_count + 1, sizeof *work->contacts);
    work->touched = (zg_canvas **)calloc(work->contact_count + 1, sizeof(zg_canvas *));
    work->tiles = calloc(work->contact_count + 1, sizeof *work->tiles);
    if (!work->contacts || !work->touched || !work->tiles)
        return zg_out_of_memory(err);
    work->contact_count = 0;
    for (size_t i = 0; i < work->canvas_count; i++)
        find_contacts(work, &work->canvases[i]);
    qsort(work->contacts, work->contact_count, sizeof *work->contacts, by_well_then_cell);
    for (size_t i = 0; i < work->contact_count; i++)
        work->touched[i] = work->contacts[i].canvas;
    return ZG_OK;
}

static zg_status prefetch_wells(const assembly *work, zg_error *err) {
    zg_ome_reader reader = {.zarr = work->mosaic->plate->zarr, .io = work->io};
    zg_names paths = {};
    zg_status status = ZG_OK;
    for (size_t i = 0; status == ZG_OK && i < work->contact_count; i++)
        if (i == 0 || work->contacts[i].well != work->contacts[i - 1].well)
            status = zg_ome_add_path(&paths, work->contacts[i].well->path, "", err);
    if (status == ZG_OK)
        status = zg_ome_prefetch(&reader, &paths, err);
    zg_names_clear(&paths);
    return status;
}

/* The field in one cell, and the contacts with it. */
typedef struct {
    const char *path;
    size_t fields_in_well, first_contact, contact_count;
} visit;

typedef zg_status visitor(assembly *work, const visit *field, void *context, zg_error *err);

static zg_status visit_fields(assembly *work, visitor *act, void *context, zg_error *err) {
    const zg_plate *plate = work->mosaic->plate;
    zg_ome_reader reader = {.zarr = plate->zarr, .io = work->io};
    zg_names fields = {};
    zg_status status = ZG_OK;
    for (size_t i = 0, end = 0; status == ZG_OK && i < work->contact_count; i = end) {
        const contact *own = &work->contacts[i];
        while (end < work->contact_count && by_well_then_cell(own, &work->contacts[end]) == 0)
            end++;
        if (i == 0 || own->well != own[-1].well) {
            zg_names_clear(&fields);
            status = zg_well_fields(&reader, &plate->wells, own->well, &fields, err);
        }
        size_t index =
            (size_t)(own->cell[ZG_Y] % plate->field_side[ZG_Y] * plate->field_side[ZG_X] +
                     own->cell[ZG_X] % plate->field_side[ZG_X]);
        if (status == ZG_OK && index < fields.count)
            status =
                act(work, &(visit){fields.items[index], fields.count, i, end - i}, context, err);
    }
    zg_names_clear(&fields);
    return status;
}

static zg_status note_path([[maybe_unused]] assembly *work, const visit *field, void *paths,
                           zg_error *err) {
    return zg_ome_add_path(paths, field->path, "", err);
}

static zg_status prime_canvas(const assembly *work, zg_canvas *canvas, zg_error *err) {
    const zg_image *image = work->mosaic->image;
    size_t element = zg_dtype_size(image->levels[work->level].dtype);
    int64_t count = zg_region_strides(&canvas->region, image->rank, nullptr);
    if (canvas->data)
        return ZG_OK;
    canvas->data = reallocarray(nullptr, (size_t)count, element);
    if (!canvas->data)
        return zg_out_of_memory(err);
    zg_row_copy(element, work->fill, 0, count, canvas->data);
    return ZG_OK;
}

static zg_status open_tile(assembly *work, const visit *field, void *context, zg_error *err) {
    zg_tile *tile = &work->tiles[work->tile_count];
    zg_axis_maps to_plate;
    (void)context;
    ZG_TRY(zg_mosaic_open_tile(work->mosaic, field->path, field->fields_in_well, work->level,
                               work->io, &tile->image, &to_plate, err));
    if (!tile->image)
        return ZG_OK;
    work->tile_count++;
    tile->canvases = &work->touched[field->first_contact];
    tile->canvas_count = field->contact_count;
    ZG_TRY(zg_tile_plan(tile, work->mosaic, work->level, work->contacts[field->first_contact].cell,
                        &to_plate, err));
    for (size_t i = 0; tile->chunk_count > 0 && i < tile->canvas_count; i++)
        ZG_TRY(prime_canvas(work, tile->canvases[i], err));
    return ZG_OK;
}

static zg_status open_tiles(assembly *work, zg_error *err) {
    const zg_mosaic *mosaic = work->mosaic;
    zg_names paths = {};
    ZG_TRY(prefetch_wells(work, err));
    zg_status status = visit_fields(work, note_path, &paths, err);
    if (status == ZG_OK)
        status = zg_plate_prefetch(mosaic->plate, &paths, *mosaic->labels ? 0 : work->level,
                                   *mosaic->labels ? mosaic->labels : nullptr, work->io, err);
    zg_names_clear(&paths);
    return status == ZG_OK ? visit_fields(work, open_tile, nullptr, err) : status;
}

static zg_status read_tiles(assembly *work, zg_error *err) {
    zg_array_batch *batches = calloc(work->tile_count + 1, sizeof *batches);
    if (!batches)
        return zg_out_of_memory(err);
    size_t count = 0;
    for (zg_tile *tile = work->tiles; tile < work->tiles + work->tile_count; tile++)
        if (tile->chunk_count > 0)
            batches[count++] =
                (zg_array_batch){zg_multiscale_of(tile->image)->arrays[tile->level],
                                 {tile->chunks, tile->chunk_count, zg_tile_paint, tile}};
    zg_io io = *work->io;
    io.buffer_bytes /= 2; /* the canvases have the other half */
    zg_status status = count > 0 ? zg_arrays_read(batches, count, &io, err) : ZG_OK;
    free(batches);
    return status;
}

static zg_status deliver(void *context, size_t index, int worker, zg_error *err) {
    const assembly *work = context;
    const zg_canvas *canvas = &work->canvases[index];
    zg_chunk chunk = {.data = canvas->data ? canvas->data : work->fill, .absent = !canvas->data};
    (void)worker;
    if (canvas->data)
        zg_region_strides(&canvas->region, work->mosaic->image->rank, chunk.stride);
    return work->batch->sink(work->batch->context, work->first + index, &chunk, err);
}

static zg_status assemble(assembly *work, zg_error *err) {
    work->canvases = calloc(work->canvas_count, sizeof *work->canvases);
    if (!work->canvases)
        return zg_out_of_memory(err);
    for (size_t i = 0; i < work->canvas_count; i++)
        work->canvases[i].region = zg_region_of_chunk(work->mosaic->image, work->level,
                                                      &work->batch->chunks[work->first + i]);
    ZG_TRY(list_contacts(work, err));
    ZG_TRY(open_tiles(work, err));
    ZG_TRY(read_tiles(work, err));
    return zg_pool_run(work->io->pool, work->canvas_count, deliver, work, err);
}

static void clear_assembly(assembly *work) {
    for (size_t i = 0; i < work->tile_count; i++)
        zg_tile_clear(&work->tiles[i]);
    for (size_t i = 0; work->canvases && i < work->canvas_count; i++)
        free(work->canvases[i].data);
    free(work->tiles);
    free((void *)work->touched);
    free(work->contacts);
    free(work->canvases);
}

zg_status zg_mosaic_read(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                         zg_error *err) {
    const zg_mosaic *mosaic = state;
    const zg_level *own = &mosaic->image->levels[level];
    double chunk_bytes = (double)zg_dtype_size(own->dtype);
    for (int axis = 0; axis < mosaic->image->rank; axis++)
        chunk_bytes *= (double)own->chunk[axis];
    if (chunk_bytes > (double)ZG_MAX_CHUNK_BYTES)
        return zg_fail(err, ZG_ERR_LIMIT, "a chunk of the plate has %.0f bytes; the limit is %zu",
                       chunk_bytes, ZG_MAX_CHUNK_BYTES);
    size_t at_once = (size_t)ZG_CLAMP((double)io->buffer_bytes / 2 / chunk_bytes, 1, MAX_CANVASES);
    zg_status status = ZG_OK;
    for (size_t first = 0; status == ZG_OK && first < batch->count; first += at_once) {
        assembly work = {.mosaic = mosaic,
                         .level = level,
                         .io = io,
                         .batch = batch,
                         .first = first,
                         .canvas_count = ZG_MIN(at_once, batch->count - first)};
        zg_number_store(own->dtype, own->fill, work.fill);
        status = assemble(&work, err);
        clear_assembly(&work);
    }
    return status;
}
