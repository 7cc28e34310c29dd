/* The camera, and the lattice in the world that its pixels lie on. */
#ifndef ZG_SCENE_CAMERA_H
#define ZG_SCENE_CAMERA_H

#include <stdint.h>

#include "base/affine.h"

typedef struct {
    int width, height;
    double center[3];
    double pixel_size;               /* world units, in the plane through the centre */
    double azimuth, elevation, roll; /* degrees */
    double fov;                      /* degrees from top to bottom; 0 is orthographic */
} zg_camera;

/* Derive every position from this, never from the camera's centre. A pan by whole pixels changes
 * only `first`, so whatever is computed from first + pixel repeats bit for bit. */
typedef struct {
    int width, height;
    double right[3], down[3], forward[3];
    double pixel_size;
    /* Pixel (i, j) is at right * (first[0] + i + phase[0]) * pixel_size
     *                  + down * (first[1] + j + phase[1]) * pixel_size + forward * depth. */
    int64_t first[2];
    double phase[2]; /* 0 to 1, in steps of 2^-16 */
    double depth;
    /* Under perspective, the eye is this far before the pixel at `middle`; else 0. */
    double eye_distance, middle[2];
} zg_view;

zg_view zg_view_of(const zg_camera *camera);

/* The same picture with `factor` pixels along each side of one. */
zg_view zg_view_refined(const zg_view *view, int factor);

/* A rectangle of the picture, which may reach outside it. */
zg_view zg_view_cropped(const zg_view *view, int column, int row, int width, int height);

/* The world point on a pixel's ray that lies `behind` the centre's plane, measured along forward.
 */
void zg_view_point(const zg_view *view, double column, double row, double behind, double out[3]);

#endif
