/* `info` and `check`: one report for each layer of the scene that SOURCE opens as. */
#include "api/inspect.h"

#include <stdlib.h>

#include <ziggurat/inspect.h>

#include "base/text_stream.h"
#include "scene/layers.h"

typedef struct {
    bool pixels; /* `check` */
    bool fault;
    zg_cancel *cancel;
    zg_json_writer out;
} inspection;

static zg_status put_kind(inspection *job, const zg_scene *scene, int at, json_object *into,
                          zg_error *err) {
    const zg_layer *layer = &scene->layers[at];
    const zg_ome_source *source = nullptr;
    if (!zg_layer_owns_labels(zg_scene_parent(scene, at), layer->source))
        ZG_TRY(zg_sources_images(scene->sources, layer->source, job->cancel, &source, err));
    const char *plain = layer->kind == ZG_LAYER_LABELS ? "label image" : "image";
    zg_json_put_text(&job->out, into, "kind", source && source->kind ? source->kind : plain);
    zg_json_put_text(&job->out, into, "version",
                     source && *source->version ? source->version : nullptr);
    zg_json_put_text(&job->out, into, "notice",
                     source && *source->notice ? source->notice : nullptr);
    return ZG_OK;
}

static zg_status inspect_layer(inspection *job, zg_scene *scene, int at, json_object *into,
                               zg_error *err) {
    const zg_layer *layer = &scene->layers[at];
    zg_io io = zg_sources_io(scene->sources, job->cancel);
    if (job->pixels)
        return zg_inspect_pixels(layer->stored, &io, &job->out, into, &job->fault, err);
    if (layer->kind != ZG_LAYER_MARKS) {
        ZG_TRY(put_kind(job, scene, at, into, err));
        return zg_inspect_image(layer->stored, &io, &job->out, into, err);
    }
    ZG_TRY(zg_scene_resolve(scene, job->cancel, err));
    zg_json_put_text(&job->out, into, "kind", "marks");
    zg_json_put_text(&job->out, into, "name", layer->name);
    zg_inspect_marks(zg_marks_about(layer->mark_set), &job->out, into);
    return ZG_OK;
}

/* The first layer's report is the root, and those of any others are in its list "others". */
static zg_status inspect_scene(inspection *job, zg_scene *scene, zg_error *err) {
    json_object *others = nullptr;
    int count = 0;
    for (int at = 0; at < scene->layer_count; at++) {
        if (job->pixels && scene->layers[at].kind == ZG_LAYER_MARKS)
            continue;
        if (count == 1)
            others = zg_json_put(&job->out, job->out.root, "others", json_object_new_array());
        json_object *into = count++
                                ? zg_json_put(&job->out, others, nullptr, json_object_new_object())
                                : job->out.root;
        ZG_TRY(inspect_layer(job, scene, at, into, err));
    }
    if (count == 0)
        return zg_fail(err, ZG_ERR_USAGE, "the source has no image, so it has no levels to check");
    return job->out.root && !job->out.failed ? ZG_OK : zg_out_of_memory(err);
}

static zg_status write_report(inspection *job, zg_report_form form, FILE *text, zg_error *err) {
    if (form == ZG_REPORT_JSON) {
        char *json = nullptr;
        ZG_TRY(zg_json_finish(&job->out, &json, err));
        fprintf(text, "%s\n", json);
        free(json);
        return ZG_OK;
    }
    void (*print)(json_object *, FILE *) =
        job->pixels ? zg_inspect_print_check : zg_inspect_print_info;
    json_object *others = zg_json_get(job->out.root, "others");
    print(job->out.root, text);
    for (size_t i = 0; i < zg_json_count(others); i++) {
        fputs("\n\n", text);
        print(zg_json_at(others, i), text);
    }
    return ZG_OK;
}

static zg_status make_report(inspection *job, zg_report_form form, char **report, zg_error *err) {
    size_t size = 0;
    FILE *text = zg_text_stream(report, &size);
    if (!text)
        return zg_out_of_memory(err);
    zg_status status = write_report(job, form, text, err);
    bool failed = ferror(text);
    if ((fclose(text) != 0 || failed || !*report) && status == ZG_OK)
        status = zg_out_of_memory(err);
    if (status != ZG_OK) {
        free(*report);
        *report = nullptr;
    }
    return status;
}

static zg_status inspect(inspection *job, zg_engine *engine, const char *source,
                         zg_report_form form, char **report, zg_error *err) {
    zg_scene *scene = nullptr;
    *report = nullptr;
    ZG_TRY(zg_scene_open(engine, source, &scene, err));
    job->out.root = json_object_new_object();
    zg_status status = inspect_scene(job, scene, err);
    if (status == ZG_OK)
        status = make_report(job, form, report, err);
    json_object_put(job->out.root);
    zg_scene_close(&scene);
    return status;
}

zg_status zg_info(zg_engine *engine, const char *source, zg_report_form form, char **report,
                  zg_cancel *cancel, zg_error *err) {
    return inspect(&(inspection){.cancel = cancel}, engine, source, form, report, err);
}

zg_status zg_check(zg_engine *engine, const char *source, zg_report_form form, char **report,
                   bool *fault, zg_cancel *cancel, zg_error *err) {
    inspection job = {.pixels = true, .cancel = cancel};
    zg_status status = inspect(&job, engine, source, form, report, err);
    *fault = status == ZG_OK && job.fault;
    return status;
}
