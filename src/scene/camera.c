#include "scene/camera.h"

/* Exact at right angles, so that an axis-aligned view has no stray components. */
static void sine_and_cosine(double degrees, double *sine, double *cosine) {
    int quarters = 0;
    double rest = remquo(degrees, 90, &quarters) * (M_PI / 180);
    const double cycle[4] = {sin(rest), cos(rest), -sin(rest), -cos(rest)};
    *sine = cycle[quarters & 3];
    *cosine = cycle[(quarters + 1) & 3];
}

static double snapped(double pixels) {
    return round(pixels * 0x1p16) * 0x1p-16;
}

zg_view zg_view_of(const zg_camera *camera) {
    double sa = 0, ca = 0, se = 0, ce = 0, sr = 0, cr = 0;
    sine_and_cosine(camera->azimuth, &sa, &ca);
    sine_and_cosine(camera->elevation, &se, &ce);
    sine_and_cosine(camera->roll, &sr, &cr);
    zg_view view = {.width = camera->width,
                    .height = camera->height,
                    .forward = {sa * ce, se, ca * ce},
                    .pixel_size = camera->pixel_size,
                    .middle = {(camera->width - 1) / 2.0, (camera->height - 1) / 2.0}};
    const double right[3] = {ca, 0, -sa}, down[3] = {-sa * se, ce, -ca * se};
    for (int axis = 0; axis < 3; axis++) {
        view.right[axis] = cr * right[axis] + sr * down[axis];
        view.down[axis] = cr * down[axis] - sr * right[axis];
    }
    for (int side = 0; side < 2; side++) {
        double pixels = zg_dot(camera->center, side ? view.down : view.right) / view.pixel_size;
        pixels = fmax(fmin(snapped(pixels) - view.middle[side], 0x1p52), -0x1p52);
        view.first[side] = (int64_t)floor(pixels);
        view.phase[side] = pixels - floor(pixels);
    }
    /* Only a pan in an oblique plane disturbs the depth's last bits. */
    view.depth = zg_dot(camera->center, view.forward);
    if ((view.forward[0] != 0) + (view.forward[1] != 0) + (view.forward[2] != 0) > 1)
        view.depth = snapped(view.depth / view.pixel_size) * view.pixel_size;
    if (camera->fov > 0)
        view.eye_distance = view.height * view.pixel_size / (2 * tan(camera->fov * (M_PI / 360)));
    return view;
}

zg_view zg_view_refined(const zg_view *view, int factor) {
    zg_view fine = *view;
    double inset = (factor - 1) / 2.0;
    fine.width *= factor;
    fine.height *= factor;
    fine.pixel_size /= factor;
    for (int side = 0; side < 2; side++) {
        double phase = view->phase[side] * factor - inset;
        fine.first[side] = view->first[side] * factor + (int64_t)floor(phase);
        fine.phase[side] = phase - floor(phase);
        fine.middle[side] = view->middle[side] * factor + inset;
    }
    return fine;
}

zg_view zg_view_cropped(const zg_view *view, int column, int row, int width, int height) {
    zg_view part = *view;
    part.width = width;
    part.height = height;
    part.first[0] += column;
    part.first[1] += row;
    part.middle[0] -= column;
    part.middle[1] -= row;
    return part;
}

void zg_view_point(const zg_view *view, double column, double row, double behind, double out[3]) {
    double spread = view->eye_distance > 0 ? behind / view->eye_distance : 0;
    double x =
        (double)view->first[0] + column + view->phase[0] + spread * (column - view->middle[0]);
    double y = (double)view->first[1] + row + view->phase[1] + spread * (row - view->middle[1]);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (view->right[axis] * x + view->down[axis] * y) * view->pixel_size +
                    view->forward[axis] * (view->depth + behind);
}
