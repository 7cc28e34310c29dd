#include "api/engine.h"
#include "demo/meadow.h"
#include "demo/organoid.h"
#include "marks/marks.h"

static zg_status open_meadow(zg_marks **marks, zg_error *err) {
    zg_mark_generator generator = zg_meadow();
    return zg_marks_from_generator(&generator, marks, err);
}

static zg_status open_patch(zg_marks **marks, zg_error *err) {
    zg_mark_generator generator = zg_meadow_patch();
    return zg_marks_from_generator(&generator, marks, err);
}

const zg_demo zg_demos[] = {
    {"demo:organoid", .open_image = zg_organoid_open},
    {"demo:meadow", .open_marks = open_meadow},
    {"demo:patch", .open_marks = open_patch},
    {0},
};
