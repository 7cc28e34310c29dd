/* An HTTP response, with no network. Three bytes say what was asked for; then come header lines, an
 * empty line and the body. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "store/response.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3)
        return 0;
    zg_fetch fetch = {.read = {"", (zg_read_kind)(data[0] % 3), data[1], 1 + (size_t)data[2], 0}};
    zg_response response;
    zg_response_reset(&response, &fetch);
    const uint8_t *at = data + 3, *end = data + size;
    for (size_t length = 2; length > 1 && at < end; at += length) {
        const uint8_t *stop = memchr(at, '\n', (size_t)(end - at));
        length = (size_t)((stop ? stop + 1 : end) - at);
        zg_response_header(&response, (const char *)at, length);
    }
    bool going = true;
    for (size_t piece; going && (piece = (size_t)ZG_MIN(end - at, 7)); at += piece)
        going = zg_response_body(&response, at, piece);
    bool has_value =
        (going || response.satisfied) && (response.code == 200 || response.code == 206);
    if (has_value && zg_response_finish(&response) && fetch.size > fetch.read.size)
        abort();
    zg_response_error_code(&response, (char[48]){});
    free(fetch.data);
    return 0;
}
