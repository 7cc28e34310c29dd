/* What `check` says about an image, as JSON. */
#include "align/measure.h"
#include "api/inspect.h"

static const char *const verdicts[] = {[ZG_LEVEL_UNTOLD] = "too little texture",
                                       [ZG_LEVEL_AGREES] = "agrees",
                                       [ZG_LEVEL_MISPLACED] = "misplaced",
                                       [ZG_LEVEL_UNRELATED] = "unrelated"};

static const char *const methods[] = {[ZG_METHOD_UNKNOWN] = nullptr,
                                      [ZG_METHOD_AVERAGED] = "averaged",
                                      [ZG_METHOD_STRIDED] = "strided",
                                      [ZG_METHOD_INTERPOLATED] = "interpolated"};

static double thousandths(double value) {
    return round(1000 * value) / 1000 + 0.0; /* adding 0 turns -0 into 0 */
}

/* Products of decimals end in stray digits, which nobody wants in their metadata. */
static void put_tidy_numbers(zg_json_writer *out, json_object *parent, const char *key,
                             double *values, int count) {
    for (int i = 0; i < count; i++) {
        double unit = pow(10, 11 - floor(log10(fmax(fabs(values[i]), 1e-11))));
        values[i] = unit >= 1 ? round(values[i] * unit) / unit : values[i];
    }
    zg_json_put_numbers(out, parent, key, values, (size_t)count);
}

static void put_level(const zg_image *image, int level, const zg_level_measurement *measured,
                      zg_json_writer *out, json_object *entry) {
    double offset[3], error[3], scale[ZG_MAX_RANK], translation[ZG_MAX_RANK];
    bool told = measured->verdict == ZG_LEVEL_AGREES || measured->verdict == ZG_LEVEL_MISPLACED;
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = told && measured->told[axis] ? thousandths(measured->offset[axis]) : NAN;
        error[axis] = told && measured->told[axis] ? thousandths(measured->error[axis]) : NAN;
    }
    zg_json_put(out, entry, "level", json_object_new_int(level));
    zg_json_put_point(out, entry, "offset", offset);
    zg_json_put_point(out, entry, "error", error);
    zg_json_put_text(out, entry, "verdict", verdicts[measured->verdict]);
    zg_json_put_text(out, entry, "method", methods[measured->method]);
    zg_json_put(out, entry, "reference", json_object_new_int(measured->reference));
    zg_json_put_number(out, entry, "match", thousandths(measured->match));
    zg_json_put(out, entry, "rescaled", json_object_new_boolean(measured->rescaled));
    if (zg_ome_stored_image(image) != image)
        return;
    zg_json_put_text(out, entry, "path", zg_ome_array(image, level)->path);
    int count = told ? zg_ome_dataset_transform(image, &measured->placed, scale, translation) : 0;
    if (count > 0) {
        put_tidy_numbers(out, entry, "scale", scale, count);
        put_tidy_numbers(out, entry, "translation", translation, count);
    }
}

/* The --placement that puts every measured level right; the first of several. */
static const char *fitting_placement(const zg_image *image, const zg_level_measurement *levels) {
    bool stated = true, averaged = true, strided = true;
    for (int level = 1; level < image->level_count; level++) {
        const zg_level_measurement *own = &levels[level];
        stated &= own->verdict != ZG_LEVEL_MISPLACED;
        for (int space = 0; space < 3; space++) {
            int axis = image->space_axis[space];
            if (axis < 0 || !own->told[space])
                continue;
            double shift = own->placed.shift[axis],
                   slack = fmax(ZG_OFFSET_TOLERANCE, 3 * own->error[space]);
            averaged &= !own->rescaled && fabs(shift - (own->placed.scale[axis] - 1) / 2) < slack;
            strided &= !own->rescaled && fabs(shift) < slack;
        }
    }
    return stated ? "metadata" : averaged ? "averaged" : strided ? "strided" : "measured";
}

zg_status zg_inspect_pixels(const zg_image *image, const zg_io *io, zg_json_writer *out,
                            json_object *into, bool *fault, zg_error *err) {
    zg_json_put_text(out, into, "name", image->name);
    if (zg_ome_stored_image(image))
        image = zg_ome_stored_image(image);
    zg_level_measurement levels[ZG_MAX_LEVELS];
    ZG_TRY(zg_measure_levels(image, io, levels, err));

    json_object *list = zg_json_put(out, into, "levels", json_object_new_array());
    const char *method = nullptr;
    bool own_fault = false;
    for (int level = 1; level < image->level_count; level++) {
        const zg_level_measurement *own = &levels[level];
        put_level(image, level, own, out,
                  zg_json_put(out, list, nullptr, json_object_new_object()));
        own_fault |= own->verdict == ZG_LEVEL_MISPLACED || own->verdict == ZG_LEVEL_UNRELATED;
        if (methods[own->method])
            method = !method || method == methods[own->method] ? methods[own->method] : "mixed";
    }
    zg_json_put_text(out, into, "method", method);
    zg_json_put_text(out, into, "placement", fitting_placement(image, levels));
    zg_json_put(out, into, "fault", json_object_new_boolean(own_fault));
    *fault |= own_fault;
    return ZG_OK;
}
