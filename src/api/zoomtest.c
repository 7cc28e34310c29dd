#include <ziggurat/zoomtest.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/engine.h"
#include "base/names.h"
#include "output/decode.h"
#include "output/file.h"
#include "scene/values.h"
#include "zoomtest/trial.h"

enum { STANDARD_FRAMES = 96, STANDARD_ZOOM = 100 };

struct zg_zoomtest {
    zg_engine *engine;
    /* One of these three: */
    zg_scene *scene;
    zg_frame_source source;
    char *images;

    int frames;
    double zoom_to, ratio;
    zg_filter filter;
    unsigned instruments;
    zg_names mask_files;

    uint8_t *masks[ZG_MAX_MASKS];
    zg_trial trial;
    bool finished;
};

static zg_status parse_instruments(const zg_option *option, const char *text, void *field,
                                   zg_error *err) {
    unsigned chosen = 0;
    for (const char *at = text + strspn(text, ", "); *at; at += strspn(at, ", ")) {
        char name[32];
        int instrument = -1, length = (int)strcspn(at, ", ");
        snprintf(name, sizeof name, "%.*s", length, at);
        zg_option one = {
            .initial = option->initial, .size = sizeof instrument, .choices = zg_instrument_names};
        if (!zg_is_word(name, option->initial))
            ZG_TRY(zg_type_choice.parse(&one, name, &instrument, err));
        chosen |= instrument < 0 ? ~0U : 1U << instrument;
        at += length;
    }
    *(unsigned *)field = chosen;
    return ZG_OK;
}

static zg_status parse_mask(const zg_option *option, const char *text, void *field, zg_error *err) {
    zg_names *files = field;
    if (zg_option_unsets(option, text)) {
        zg_names_clear(files);
        return ZG_OK;
    }
    if (files->count == ZG_MAX_MASKS)
        return zg_fail(err, ZG_ERR_USAGE, "there may be at most %d masks", ZG_MAX_MASKS);
    return zg_names_add(files, text, strlen(text), err);
}

static const zg_option_type instruments_type = {parse_instruments, nullptr, 0};
static const zg_option_type mask_type = {parse_mask, nullptr, 0};
static const char *const filters[] = {"linear", "nearest", nullptr};

#define ROW(name, argument, help, initial, type, member)                                           \
    name, argument, help, "Zoom test", initial, ZG_IN_SCENE, &(type), ZG_FIELD(zg_zoomtest, member)

static const zg_option options[] = {
    {ROW("zoom-to", "P", "Pixel size of the last frame; auto zooms in 100 times", "auto",
         zg_type_number, zoom_to),
     .low = 1e-30, .high = 1e30},
    {ROW("frames", "N", "Number of frames; auto is 96, or all the images", "auto", zg_type_integer,
         frames),
     .low = 2, .high = ZG_MAX_ZOOM_FRAMES},
    {ROW("ratio", "R", "A frame's pixel size over the one before; below 1 zooms in", "auto",
         zg_type_number, ratio),
     .low = 1e-3, .high = 1e3},
    {ROW("mask", "FILE", "Also judge the region where this picture is not black", "none", mask_type,
         mask_files),
     .flags = ZG_OPTION_REPEATS | ZG_OPTION_PATH},
    {ROW("floor-filter", "FILTER",
         "How the resampled floor enlarges a frame; nearest is for pixel art", "auto",
         zg_type_choice, filter),
     .choices = filters},
    {ROW("instruments", "NAME,..", "Which to run, of pop, floors, freeze, pan, ladder and look",
         "all", instruments_type, instruments)},
    {.name = nullptr}};

zg_status zg_zoomtest_options(char **json, zg_error *err) {
    return zg_option_rows_json(options, json, err);
}

zg_status zg_zoomtest_set(zg_zoomtest *test, const char *option, const char *value, zg_error *err) {
    return zg_option_rows_set(options, option, value, test, nullptr, err);
}

static zg_status make(zg_engine *engine, zg_zoomtest **test, zg_error *err) {
    if (!(*test = calloc(1, sizeof **test)))
        return zg_out_of_memory(err);
    (*test)->engine = engine;
    for (const zg_option *row = options; row->name; row++)
        zg_option_reset(row, *test);
    return ZG_OK;
}

zg_status zg_zoomtest_open(const zg_scene *scene, zg_zoomtest **test, zg_error *err) {
    ZG_TRY(make(scene->engine, test, err));
    zg_status status = zg_scene_copy(scene, &(*test)->scene, err);
    if (status != ZG_OK)
        zg_zoomtest_close(test);
    return status;
}

zg_status zg_zoomtest_open_source(zg_engine *engine, const zg_frame_source *source,
                                  zg_zoomtest **test, zg_error *err) {
    if (!source->draw || source->width < 1 || source->height < 1 ||
        source->width > ZG_MAX_DECODED_PIXELS / source->height ||
        !(source->pixel_size > 0 && isfinite(source->pixel_size)))
        return zg_fail(err, ZG_ERR_USAGE,
                       "a renderer needs `draw`, a pixel size above 0, and 1 to %d pixels",
                       ZG_MAX_DECODED_PIXELS);
    ZG_TRY(make(engine, test, err));
    (*test)->source = *source;
    return ZG_OK;
}

zg_status zg_zoomtest_open_images(zg_engine *engine, const char *images, zg_zoomtest **test,
                                  zg_error *err) {
    ZG_TRY(make(engine, test, err));
    if (((*test)->images = strdup(images)))
        return ZG_OK;
    zg_zoomtest_close(test);
    return zg_out_of_memory(err);
}

static void forget_run(zg_zoomtest *test) {
    zg_trial_close(&test->trial);
    for (int i = 0; i < ZG_MAX_MASKS; i++) {
        free(test->masks[i]);
        test->masks[i] = nullptr;
    }
    test->finished = false;
}

void zg_zoomtest_close(zg_zoomtest **test) {
    if (!*test)
        return;
    forget_run(*test);
    zg_scene_close(&(*test)->scene);
    zg_names_clear(&(*test)->mask_files);
    free((*test)->images);
    free(*test);
    *test = nullptr;
}

static zg_status open_subject(zg_zoomtest *test, zg_cancel *cancel, zg_error *err) {
    zg_trial *trial = &test->trial;
    zg_renderer *renderer = nullptr;
    if (test->images && (isnan(test->ratio) || !isnan(test->zoom_to)))
        return zg_fail(err, ZG_ERR_USAGE,
                       "finished frames need --ratio, a frame's pixel size over the one before, "
                       "and no --zoom-to");
    if (!isnan(test->ratio) && !isnan(test->zoom_to))
        return zg_fail(err, ZG_ERR_USAGE, "--zoom-to and --ratio both set the zoom; give one");
    ZG_TRY(zg_engine_renderer(test->engine, &renderer, err));
    trial->pool = zg_renderer_io(renderer, nullptr).pool;
    if (test->images)
        return zg_subject_of_images(test->images, &trial->subject, err);
    if (!test->scene) {
        trial->subject = (zg_subject){.source = test->source, .name = "a renderer"};
        return ZG_OK;
    }
    /* Nobody asked for them, and text of one size can only churn. */
    test->scene->captions = false;
    ZG_TRY(zg_scene_resolve(test->scene, cancel, err));
    ZG_TRY(zg_renderer_choose_device(renderer, test->scene,
                                     test->frames > 0 ? test->frames : STANDARD_FRAMES, err));
    return zg_subject_of_scene(test->scene, renderer, cancel, &trial->subject, err);
}

static zg_status plan_zoom(zg_zoomtest *test, zg_error *err) {
    zg_trial *trial = &test->trial;
    const zg_subject *subject = &trial->subject;
    double first = subject->source.pixel_size, ratio = test->ratio;
    trial->frames = test->frames > 0 ? test->frames
                    : test->images   ? subject->frame_count
                                     : STANDARD_FRAMES;
    if (subject->frame_count && trial->frames > subject->frame_count)
        return zg_fail(err, ZG_ERR_USAGE, "--frames: there are only %d images",
                       subject->frame_count);
    trial->last_pixel_size = !isnan(ratio)           ? first * pow(ratio, trial->frames - 1)
                             : !isnan(test->zoom_to) ? test->zoom_to
                                                     : first / STANDARD_ZOOM;
    if (!(fabs(log10(trial->last_pixel_size / first)) < 60))
        return zg_fail(err, ZG_ERR_USAGE, "--ratio: %d such steps leave every sensible scale",
                       trial->frames);
    if (isnan(ratio))
        ratio = pow(trial->last_pixel_size / first, 1.0 / (trial->frames - 1));
    bool nearest = (int)test->filter < 0 ? subject->nearest : test->filter == ZG_FILTER_NEAREST;
    trial->settings = (zg_gauge_settings){subject->source.width, subject->source.height, ratio,
                                          .filter = nearest ? ZG_FILTER_NEAREST : ZG_FILTER_LINEAR};
    return ZG_OK;
}

static zg_status read_masks(zg_zoomtest *test, zg_error *err) {
    zg_gauge_settings *settings = &test->trial.settings;
    size_t size = zg_trial_picture_size(&test->trial);
    for (size_t i = 0; i < test->mask_files.count; i++) {
        const char *path = test->mask_files.items[i], *slash = strrchr(path, '/');
        uint8_t *mask = test->masks[i] = malloc(size);
        if (!mask)
            return zg_out_of_memory(err);
        ZG_TRY(zg_picture_read(path, (int[]){settings->width, settings->height}, mask, err));
        for (size_t at = 0; at < size / 3; at++)
            mask[at] = mask[3 * at] || mask[3 * at + 1] || mask[3 * at + 2];
        snprintf(test->trial.mask_names[i], ZG_NAME_SIZE, "%s", slash ? slash + 1 : path);
        settings->masks[settings->mask_count++] = mask;
    }
    return ZG_OK;
}

zg_status zg_zoomtest_run(zg_zoomtest *test, zg_progress_callback *progress, void *user,
                          zg_cancel *cancel, zg_error *err) {
    forget_run(test);
    test->trial.instruments = test->instruments;
    test->trial.meter = (zg_meter){.callback = progress, .user = user};
    test->trial.cancel = cancel;
    ZG_TRY(open_subject(test, cancel, err));
    ZG_TRY(plan_zoom(test, err));
    ZG_TRY(read_masks(test, err));
    ZG_TRY(zg_trial_run(&test->trial, err));
    test->finished = true;
    return ZG_OK;
}

bool zg_zoomtest_passed(const zg_zoomtest *test) {
    return test->finished && test->trial.finding_count == 0;
}

const char *zg_zoomtest_verdict(const zg_zoomtest *test) {
    return test->finished ? test->trial.verdict : "";
}

static zg_status check_finished(const zg_zoomtest *test, zg_error *err) {
    return test->finished ? ZG_OK : zg_fail(err, ZG_ERR_USAGE, "the zoom test has not run");
}

zg_status zg_zoomtest_json(const zg_zoomtest *test, char **json, zg_error *err) {
    ZG_TRY(check_finished(test, err));
    return zg_trial_json(&test->trial, json, err);
}

zg_status zg_zoomtest_html(const zg_zoomtest *test, char **html, zg_error *err) {
    ZG_TRY(check_finished(test, err));
    return zg_trial_html(&test->trial, html, err);
}

static zg_status save_one(const zg_zoomtest *test, const char *folder, const char *name,
                          zg_status (*spell)(const zg_zoomtest *, char **, zg_error *),
                          zg_error *err) {
    char *path = nullptr, *text = nullptr;
    if (asprintf(&path, "%s/%s", *folder ? folder : ".", name) < 0)
        return zg_out_of_memory(err);
    zg_status status = zg_engine_check_output(test->engine, path, err);
    if (status == ZG_OK)
        status = spell(test, &text, err);
    if (status == ZG_OK)
        status = zg_file_make_parents(path, err);
    if (status == ZG_OK)
        status = zg_file_write(path, text, strlen(text), err);
    free(text);
    free(path);
    return status;
}

zg_status zg_zoomtest_save(const zg_zoomtest *test, const char *folder, zg_error *err) {
    ZG_TRY(save_one(test, folder, "report.json", zg_zoomtest_json, err));
    return save_one(test, folder, "report.html", zg_zoomtest_html, err);
}
