/* One fetch over HTTP: its requests, redirects and retries. Used on the network's thread alone. */
#ifndef ZG_STORE_TRANSFER_H
#define ZG_STORE_TRANSFER_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "store/response.h"

/* Some servers cannot count from the end. The length is then asked for first, in one of two ways.
 */
typedef enum { ZG_ASK_VALUE, ZG_ASK_HEAD, ZG_ASK_ONE_BYTE } zg_question;

typedef struct {
    zg_server *server;
    zg_fetch *fetch;
    const double *last_success; /* of any read of the same batch */

    CURL *request; /* nullptr between attempts */
    struct curl_slist *headers;
    zg_response response;
    zg_question question;
    char *location; /* where a redirect led, or nullptr */
    bool withheld;  /* credentials, from another origin */
    bool connected, gave_up;
    int redirects, failures;
    size_t received; /* since `progressed_at` */
    double began_at, started_at, progressed_at, failed_at, troubled_since, not_before;
} zg_transfer;

typedef enum { ZG_TRANSFER_AGAIN, ZG_TRANSFER_DONE } zg_next;

zg_status zg_transfer_load_library(zg_error *err);

#define ZG_LONGEST_POLL 0.25 /* seconds */

/* Seconds, leaving out those in which the process was suspended: they are no fault of a server. It
 * must be read every ZG_LONGEST_POLL while a transfer lasts. */
double zg_transfer_clock(void);

void zg_transfer_init(zg_transfer *transfer, zg_server *server, zg_fetch *fetch,
                      const double *last_success);

/* Makes `request`. False if the fetch has failed instead. */
bool zg_transfer_start(zg_transfer *transfer);

/* When to give up on the request, unless it gets on meanwhile. */
double zg_transfer_deadline(const zg_transfer *transfer);

/* Ends the request, which has left its multi handle. CURLE_OPERATION_TIMEDOUT for a missed
 * deadline.
 */
zg_next zg_transfer_end(zg_transfer *transfer, CURLcode result);

void zg_transfer_clear(zg_transfer *transfer);

#endif
