/* A plain ray caster over one hardware 3D texture: no bricks, no levels and no skipping. */

__constant sampler_t linear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

/* The benchmark scene's window and opacity curve. */
#define BLACK 100.0f
#define WHITE 4000.0f
#define CLEAR 400.0f
#define GREATEST_OPACITY 0.2f

__kernel void cast(__read_only image3d_t volume, __global uchar4 *out, float4 right, float4 down,
                   float4 forward) {
    int column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
    float size = get_image_width(volume);
    float4 origin =
        size / 2 + (column - (side - 1) / 2.0f) * right + (row - (side - 1) / 2.0f) * down;
    float4 a = -origin / forward, b = (size - origin) / forward;
    float4 enters = fmin(a, b), leaves = fmax(a, b);
    int first = ceil(fmax(fmax(enters.x, enters.y), enters.z));
    int last = floor(fmin(fmin(leaves.x, leaves.y), leaves.z));
    float light = 0, clear = 1;
    for (int k = first; k <= last; k++) {
        float value = read_imagef(volume, linear, origin + (float)k * forward).x;
#ifdef COMPOSITE
        value *= 65535;
        float opacity =
            clamp((value - CLEAR) * (1 / (WHITE - CLEAR)), 0.0f, 1.0f) * GREATEST_OPACITY;
        light += clear * opacity * clamp((value - BLACK) * (1 / (WHITE - BLACK)), 0.0f, 1.0f);
        clear *= 1 - opacity;
        if (clear < 1.0f / 512)
            break;
#else
        light = fmax(light, value);
#endif
    }
#ifndef COMPOSITE
    light = (light * 65535 - BLACK) / (WHITE - BLACK);
#endif
    out[row * side + column] = (uchar4)(convert_uchar_sat_rte(255 * light));
}
