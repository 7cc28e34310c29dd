#include "align/contract.h"

/* In level-0 voxels: what writing the metadata as decimals may cost. */
#define TOLERANCE 1e-3

int zg_contract_breaches(const zg_image *image, int level, int axis,
                         zg_breach breaches[ZG_MAX_BREACHES]) {
    if (level == 0)
        return 0;
    const zg_level *own = &image->levels[level];
    double scale = own->scale[axis], finest_end = (double)zg_image_size(image, axis) - 0.5;
    const zg_breach rules[ZG_MAX_BREACHES] = {
        {ZG_BREACH_SCALE, scale, fmax(1, image->levels[level - 1].scale[axis]), INFINITY},
        {ZG_BREACH_SHIFT, own->shift[axis], -0.5, scale - 0.5},
        {ZG_BREACH_END, zg_level_to_base(own, axis, (double)own->shape[axis] - 0.5),
         finest_end - scale, finest_end + scale}};
    int count = 0;
    for (int i = 0; i < ZG_MAX_BREACHES; i++)
        if (rules[i].value < rules[i].low - TOLERANCE || rules[i].value > rules[i].high + TOLERANCE)
            breaches[count++] = rules[i];
    return count;
}
