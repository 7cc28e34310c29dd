#include <ziggurat/marks.h>

#include "api/engine.h"
#include "scene/marks_layer.h"

zg_status zg_engine_add_marks(zg_engine *engine, const char *name, const zg_mark_column *columns,
                              size_t column_count, size_t row_count, zg_error *err) {
    zg_sources *sources = nullptr;
    zg_marks *marks = nullptr;
    ZG_TRY(zg_engine_sources(engine, &sources, err));
    zg_io io = zg_sources_io(sources, nullptr);
    ZG_TRY(zg_marks_from_columns(columns, column_count, row_count, &io, &marks, err));
    return zg_sources_add_marks(sources, name, marks, err);
}

zg_status zg_engine_add_mark_generator(zg_engine *engine, const char *name,
                                       const zg_mark_generator *generator, zg_error *err) {
    zg_sources *sources = nullptr;
    zg_marks *marks = nullptr;
    ZG_TRY(zg_marks_from_generator(generator, &marks, err));
    zg_status status = zg_engine_sources(engine, &sources, err);
    if (status != ZG_OK) {
        zg_marks_close(&marks);
        return status;
    }
    return zg_sources_add_marks(sources, name, marks, err);
}
