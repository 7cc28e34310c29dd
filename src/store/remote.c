/* A store behind HTTP(S) or S3.
 *
 * A bucket that may not be listed answers 403 for an absent key, as it does for bad credentials. So
 * a 403 means absent only if the server has never said 404, gives no other reason, and afterwards
 * still serves a key that it served before. Otherwise it is an error. */
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/numbers.h"
#include "store/address.h"
#include "store/backend.h"
#include "store/merge.h"
#include "store/network.h"

enum { DEFAULT_TIMEOUT = 20, LONGEST_LISTING = 16 << 20, MOST_LISTING_PAGES = 100 };

typedef struct {
    zg_store base;
    zg_server server;
    bool joined;
    atomic_bool says_404;
    char *_Atomic readable_key; /* the first that was found */
} remote;

typedef struct {
    remote *store;
    const zg_read_batch *batch;
    const zg_io *io;
    const zg_read **order;
    zg_download download;
} job;

static zg_status deliver(const job *work, const zg_fetch *fetch, int worker, zg_error *err) {
    for (size_t i = fetch->first; i < fetch->first + fetch->count; i++) {
        const zg_read *read = work->order[i];
        zg_bytes bytes = {fetch->data, fetch->size, fetch->offset,
                          fetch->outcome == ZG_FETCH_ABSENT, nullptr};
        zg_error failure;
        if (fetch->outcome == ZG_FETCH_FAILED) {
            zg_error_set(&failure, fetch->status, "%s", fetch->cause);
            bytes.failure = &failure;
        } else if (!bytes.absent && read->kind == ZG_READ_RANGE) {
            uint64_t end = fetch->size ? fetch->offset + fetch->size : fetch->total;
            if (zg_read_extent(read, end, &bytes.offset, &bytes.size, &failure) == ZG_OK)
                bytes.data += read->offset - fetch->offset;
            else
                bytes.failure = &failure;
        }
        ZG_TRY(zg_deliver(work->batch, (size_t)(read - work->batch->reads), &bytes, worker, err));
    }
    return ZG_OK;
}

static zg_status take_note(remote *store, const zg_fetch *fetch, zg_error *err) {
    if (fetch->outcome == ZG_FETCH_ABSENT)
        store->says_404 = true;
    if (fetch->outcome != ZG_FETCH_FOUND || !fetch->size || store->readable_key)
        return ZG_OK;
    char *none = nullptr, *key = strdup(fetch->read.key);
    if (!key)
        return zg_out_of_memory(err);
    if (!atomic_compare_exchange_strong(&store->readable_key, &none, key))
        free(key);
    return ZG_OK; // NOLINT(clang-analyzer-unix.Malloc): the store has the key
}

/* Each task takes whichever fetch is next to arrive. A 403 waits for the end of the batch. */
static zg_status take_task(void *context, [[maybe_unused]] size_t index, int worker,
                           zg_error *err) {
    job *work = context;
    zg_fetch *fetch = zg_download_next(&work->download, work->io->cancel);
    if (!fetch)
        return zg_check_cancel(work->io->cancel, err);
    zg_count_bytes(work->io, fetch->size);
    if (fetch->outcome == ZG_FETCH_FORBIDDEN && work->store->says_404)
        fetch->outcome = ZG_FETCH_FAILED;
    zg_status status = take_note(work->store, fetch, err);
    if (status == ZG_OK && fetch->outcome != ZG_FETCH_FORBIDDEN)
        status = deliver(work, fetch, worker, err);
    zg_download_release(&work->download, fetch);
    if (status != ZG_OK)
        zg_download_stop(&work->download);
    return status;
}

/* Free `fetch->data` afterwards. */
static zg_status fetch_one(remote *store, zg_fetch *fetch, const zg_io *io, zg_error *err) {
    zg_download download = {.server = &store->server, .fetches = fetch, .count = 1};
    ZG_TRY(zg_download_start(&download, err));
    bool finished = zg_download_next(&download, io->cancel);
    zg_download_end(&download);
    if (finished)
        return ZG_OK;
    fetch->data = nullptr;
    return zg_fail(err, ZG_ERR_CANCELLED, "cancelled");
}

static zg_status judge_403(const job *work, bool first_contact, zg_outcome *verdict,
                           zg_error *err) {
    remote *store = work->store;
    *verdict = store->says_404 || !store->readable_key ? ZG_FETCH_FAILED : ZG_FETCH_ABSENT;
    if (*verdict == ZG_FETCH_FAILED || first_contact)
        return ZG_OK;
    zg_fetch control = {.read = {.key = store->readable_key, .kind = ZG_READ_RANGE, .size = 1}};
    ZG_TRY(fetch_one(store, &control, work->io, err));
    free(control.data);
    if (control.outcome != ZG_FETCH_FOUND)
        *verdict = ZG_FETCH_FAILED;
    return ZG_OK;
}

static zg_status deliver_forbidden(const job *work, bool first_contact, zg_error *err) {
    zg_outcome verdict = ZG_FETCH_FORBIDDEN;
    for (size_t i = 0; i < work->download.count; i++) {
        zg_fetch *fetch = &work->download.fetches[i];
        if (fetch->outcome != ZG_FETCH_FORBIDDEN)
            continue;
        if (verdict == ZG_FETCH_FORBIDDEN)
            ZG_TRY(judge_403(work, first_contact, &verdict, err));
        fetch->outcome = verdict;
        if (verdict == ZG_FETCH_ABSENT && fetch->read.expected && work->io->counters)
            work->io->counters->chunks_forbidden++;
        ZG_TRY(deliver(work, fetch, 0, err));
    }
    return ZG_OK;
}

static zg_status run(job *work, zg_error *err) {
    zg_download *download = &work->download;
    bool first_contact = !work->store->readable_key;
    download->count =
        zg_merge_reads(work->batch, download->budget, download->server->ignores_ranges, work->order,
                       download->fetches);
    ZG_TRY(zg_download_start(download, err));
    zg_status status =
        zg_pool_run_on(work->io->pool, work->batch->workers, download->count, take_task, work, err);
    zg_download_end(download);
    return status == ZG_OK ? deliver_forbidden(work, first_contact, err) : status;
}

static zg_status read_remote(zg_store *store, const zg_read_batch *batch, const zg_io *io,
                             zg_error *err) {
    job work = {(remote *)store, batch, io, calloc(batch->count, sizeof(const zg_read *)),
                .download = {.server = &((remote *)store)->server,
                             .fetches = calloc(batch->count, sizeof(zg_fetch)),
                             .budget = ZG_MIN(io->buffer_bytes, SIZE_MAX / 4)}};
    zg_status status =
        work.order && work.download.fetches ? run(&work, err) : zg_out_of_memory(err);
    free((void *)work.order);
    free(work.download.fetches);
    return status;
}

/* Cuts out the text of the next element called `tag`, and moves `*xml` past it. nullptr if none. */
static char *next_element(char **xml, const char *tag) {
    char *start = *xml ? strstr(*xml, tag) : nullptr;
    char *end = start ? strchr(start += strlen(tag), '<') : nullptr;
    if (!end)
        return nullptr;
    *end = 0;
    *xml = end + 1;
    return start;
}

/* `*token` becomes the query parameter for the next page, or nullptr. */
static zg_status parse_listing(char *xml, zg_names *names, char **token, zg_error *err) {
    const char *tag = "<NextContinuationToken>", *next = strstr(xml, tag);
    int length = next ? (int)strcspn(next += strlen(tag), "<") : 0;
    if (length && !(*token = zg_percent_encode(next, length, "")))
        return zg_out_of_memory(err);
    for (char *path;
         xml = strstr(xml, "<CommonPrefixes>"), (path = next_element(&xml, "<Prefix>"));) {
        for (char *plus = path; (plus = strchr(plus, '+'));)
            *plus = ' ';
        zg_percent_decode(path);
        size_t end = strlen(path) - (*path != 0);
        const char *slash = memrchr(path, '/', end), *name = slash ? slash + 1 : path;
        if (name < path + end)
            ZG_TRY(zg_names_add(names, name, (size_t)(path + end - name), err));
    }
    return ZG_OK;
}

/* The query is sorted and encoded as its signature needs. A refusal is an empty listing. */
static zg_status list_page(remote *store, const char *prefix, char **token, const zg_io *io,
                           zg_names *names, zg_error *err) {
    char *query = zg_format_new("%s%s%sdelimiter=%%2F&encoding-type=url&list-type=2&prefix=%s",
                                *token ? "continuation-token=" : "", *token ? *token : "",
                                *token ? "&" : "", prefix);
    free(*token);
    *token = nullptr;
    zg_fetch fetch = {.read = {.key = query, .size = LONGEST_LISTING}, .lists = true};
    zg_status status = query ? fetch_one(store, &fetch, io, err) : zg_out_of_memory(err);
    if (status == ZG_OK && fetch.outcome == ZG_FETCH_FOUND)
        status = parse_listing((char *)fetch.data, names, token, err);
    else if (status == ZG_OK && fetch.outcome == ZG_FETCH_FAILED)
        status = zg_fail(err, fetch.status, "listing the bucket: %s", fetch.cause);
    free(fetch.data);
    free(query);
    return status;
}

static zg_status list_remote(zg_store *base, const char *path, const zg_io *io, zg_names *names,
                             zg_error *err) {
    remote *store = (remote *)base;
    if (!store->server.s3.bucket)
        return ZG_OK;
    char *root = strdup(store->server.path), *token = nullptr;
    if (root)
        zg_percent_decode(root);
    char *plain = root ? zg_format_new("%s/%s%s", root, path, *path ? "/" : "") : nullptr;
    char *prefix = plain ? zg_percent_encode(plain + 1, (int)strlen(plain + 1), "") : nullptr;
    zg_status status = prefix ? ZG_OK : zg_out_of_memory(err);
    for (int page = 0; status == ZG_OK && (!page || token) && page < MOST_LISTING_PAGES; page++)
        status = list_page(store, prefix, &token, io, names, err);
    free(root);
    free(plain);
    free(prefix);
    free(token);
    return status;
}

static void close_remote(zg_store *base) {
    remote *store = (remote *)base;
    if (store->joined)
        zg_network_leave();
    free(store->server.origin);
    free(store->server.path);
    free(store->server.login);
    free(store->server.query);
    zg_s3_clear(&store->server.s3);
    free(store->readable_key);
    free(store);
}

static zg_status read_timeout(double *timeout, zg_error *err) {
    const char *text = getenv("ZIGGURAT_HTTP_TIMEOUT");
    char *end = nullptr;
    *timeout = text && *text ? zg_decimal_parse(text, &end) : DEFAULT_TIMEOUT;
    if ((end && *end) || !(*timeout > 0 && *timeout <= 86400))
        return zg_fail(err, ZG_ERR_USAGE, "ZIGGURAT_HTTP_TIMEOUT must be seconds, up to 86400");
    return ZG_OK;
}

/* A web address may be typed with spaces or already encoded. An S3 key is taken as it is. */
static zg_status describe_server(const char *address, zg_server *server, zg_error *err) {
    static const char reserved[] = "%/?:@!$&'()*+,;=[]";
    zg_address parts = zg_address_split(address);
    bool is_s3 = zg_span_is(parts.scheme, "s3");
    server->window = ZG_MOST_IN_FLIGHT;
    server->path = zg_percent_encode(parts.path.text, parts.path.length, is_s3 ? "/" : reserved);
    server->query = zg_percent_encode(parts.query.text, parts.query.length, reserved);
    server->login = strndup(parts.login.text, (size_t)parts.login.length);
    if (!server->path || !server->query || !server->login)
        return zg_out_of_memory(err);
    zg_percent_decode(server->login);
    ZG_TRY(read_timeout(&server->timeout, err));
    if (is_s3 && *server->login)
        return zg_fail(err, ZG_ERR_USAGE,
                       "S3 credentials belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    if (is_s3)
        return zg_s3_configure(&server->s3, parts.host.text, parts.host.length, err);
    if (!parts.host.length)
        return zg_fail(err, ZG_ERR_USAGE, "the address names no host");
    server->origin = zg_format_new("%.*s://%.*s", parts.scheme.length, parts.scheme.text,
                                   parts.host.length, parts.host.text);
    return server->origin ? ZG_OK : zg_out_of_memory(err);
}

zg_status zg_remote_open(const char *address, zg_store **store, zg_error *err) {
    static const zg_store_kind kind = {read_remote, list_remote, close_remote};
    remote *made = calloc(1, sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    made->base = (zg_store){.kind = &kind, .remote = true};
    zg_status status = describe_server(address, &made->server, err);
    if (status == ZG_OK)
        status = zg_network_join(err);
    made->joined = status == ZG_OK;
    if (status == ZG_OK)
        *store = &made->base;
    else
        close_remote(&made->base);
    return status;
}
