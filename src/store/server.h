/* A remote store's server, and one read from it. */
#ifndef ZG_STORE_SERVER_H
#define ZG_STORE_SERVER_H

#include "store/s3.h"
#include "store/store.h"

enum { ZG_MOST_IN_FLIGHT = 128 };

typedef struct {
    char *origin;        /* scheme://host; nullptr for S3 */
    char *path;          /* of the root, encoded, with no slash at its end */
    char *login, *query; /* "" if there is none; only the origin itself sees them */
    zg_s3 s3;
    double timeout; /* the seconds after which a read that keeps failing is given up */

    /* What has been learnt. All but the last belong to the network's thread. */
    int running, window;     /* requests in flight, and how many it seems to bear */
    double narrowed_at;      /* when `window` last shrank */
    double quickest_connect; /* seconds; 0 until one has been made */
    bool answered, mishandles_tails;
    atomic_bool ignores_ranges;
} zg_server;

typedef enum { ZG_FETCH_FAILED, ZG_FETCH_FOUND, ZG_FETCH_ABSENT, ZG_FETCH_FORBIDDEN } zg_outcome;

typedef struct zg_fetch {
    zg_read read;
    bool lists;          /* `read.key` is then a query for the bucket */
    size_t first, count; /* the reads of a batch that it serves, in merged order */

    zg_outcome outcome;
    uint8_t *data;          /* from malloc */
    size_t size;            /* a range may come back short, if the value ends there */
    uint64_t offset, total; /* either may be ZG_UNKNOWN_OFFSET */
    zg_status status;
    char cause[256]; /* of a failure or a refusal; it holds no secret */

    size_t cost;           /* against the budget, while it is held */
    struct zg_fetch *next; /* in the list of finished ones */
} zg_fetch;

#endif
