/* Reports on a source: what its metadata says, and whether its pixels agree. Neither writes to it.
 */
#ifndef ZIGGURAT_INSPECT_H
#define ZIGGURAT_INSPECT_H

#include <stdbool.h>

#include "engine.h"

typedef enum {
    ZG_REPORT_TEXT, /* for a terminal, with control characters escaped */
    ZG_REPORT_JSON
} zg_report_form;

/* What `ziggurat info` prints: axes, levels, chunks, channels, label images, breaches of the level
 * contract, and advice on the layout. It reads no pixels. Free `*report` with zg_free. */
ZG_API zg_status zg_info(zg_engine *engine, const char *source, zg_report_form form, char **report,
                         zg_cancel *cancel, zg_error *err);

/* What `ziggurat check` prints: where each coarse level really sits, from a bounded sample of the
 * pixels. `*fault` is set if a level is not where its metadata says. Free `*report` with zg_free.
 */
ZG_API zg_status zg_check(zg_engine *engine, const char *source, zg_report_form form, char **report,
                          bool *fault, zg_cancel *cancel, zg_error *err);

#endif
