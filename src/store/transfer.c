#include "store/transfer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/dynamic.h"
#include "base/numbers.h"
#include "store/address.h"

// clang-format off
#define FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_cleanup) X(curl_easy_setopt) \
    X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_slist_append) \
    X(curl_slist_free_all) X(curl_version_info)
// clang-format on
ZG_DYNAMIC_LIBRARY(curl, "libcurl.so.4", FUNCTIONS);

#define SET(option, value) (curl.curl_easy_setopt(transfer->request, option, value) == CURLE_OK)

enum {
    MOST_REDIRECTS = 10,
    MOST_FAILURES = 7,
    MOST_FAILURES_UNHEARD = 3, /* of a server that never answered: probably a wrong address */
    LEAST_PROGRESS = 1024,     /* bytes; a slower trickle is a stall */
    NARROWEST_WINDOW = 4
};

zg_status zg_transfer_load_library(zg_error *err) {
    return zg_dynamic_load(&curl_library, err);
}

double zg_transfer_clock(void) {
    static double elapsed, last;
    double now = zg_now();
    elapsed += fmin(now - last, 2 * ZG_LONGEST_POLL);
    last = now;
    return elapsed;
}

void zg_transfer_init(zg_transfer *transfer, zg_server *server, zg_fetch *fetch,
                      const double *last_success) {
    bool needs_length = fetch->read.kind == ZG_READ_TAIL && server->mishandles_tails;
    *transfer = (zg_transfer){server, fetch, last_success,
                              .question = needs_length ? ZG_ASK_HEAD : ZG_ASK_VALUE};
}

static void close_request(zg_transfer *transfer) {
    transfer->server->running -= transfer->request != nullptr;
    curl.curl_easy_cleanup(transfer->request);
    curl.curl_slist_free_all(transfer->headers);
    transfer->request = nullptr;
    transfer->headers = nullptr;
}

void zg_transfer_clear(zg_transfer *transfer) {
    close_request(transfer);
    free(transfer->location);
    transfer->location = nullptr;
}

static size_t on_header(char *line, size_t size, size_t count, void *context) {
    zg_transfer *transfer = context;
    if (!transfer->response.code)
        transfer->progressed_at = zg_transfer_clock();
    zg_response_header(&transfer->response, line, size * count);
    return size * count;
}

static size_t on_body(char *data, size_t size, size_t count, void *context) {
    zg_transfer *transfer = context;
    if ((transfer->received += size * count) >= LEAST_PROGRESS) {
        transfer->received = 0;
        transfer->progressed_at = zg_transfer_clock();
    }
    if (transfer->question != ZG_ASK_VALUE && transfer->response.code / 100 == 2) {
        transfer->response.satisfied = transfer->response.code == 200;
        return transfer->response.satisfied ? 0 : size * count;
    }
    return zg_response_body(&transfer->response, (uint8_t *)data, size * count) ? size * count : 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature
static int on_connected(void *context, [[maybe_unused]] char *their_ip,
                        [[maybe_unused]] char *our_ip, [[maybe_unused]] int their_port,
                        [[maybe_unused]] int our_port) {
    ((zg_transfer *)context)->connected = true;
    return CURL_PREREQFUNC_OK;
}

static int on_socket([[maybe_unused]] void *context, curl_socket_t socket,
                     [[maybe_unused]] curlsocktype purpose) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

static char *make_url(const zg_server *server, const zg_fetch *fetch) {
    const char *key = fetch->read.key;
    char *origin = server->origin ? strdup(server->origin) : zg_s3_bucket_url(&server->s3);
    char *encoded = zg_percent_encode(key, (int)strlen(key), "/"), *url = nullptr;
    if (origin && encoded)
        url = fetch->lists ? zg_format_new("%s/?%s", origin, key)
                           : zg_format_new("%s%s%s%s%s%s", origin, server->path, *key ? "/" : "",
                                           encoded, *server->query ? "?" : "", server->query);
    free(origin);
    free(encoded);
    return url;
}

static bool add_header(zg_transfer *transfer, const char *name, const char *value) {
    char *line = zg_format_new("%s: %s", name, value);
    struct curl_slist *longer = line ? curl.curl_slist_append(transfer->headers, line) : nullptr;
    free(line);
    transfer->headers = longer ? longer : transfer->headers;
    return longer != nullptr;
}

static bool set_credentials(zg_transfer *transfer) {
    static const char empty_hash[] =
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    const zg_s3 *s3 = &transfer->server->s3;
    if (!s3->key_id)
        return !*transfer->server->login || SET(CURLOPT_USERPWD, transfer->server->login);
    char scope[128];
    snprintf(scope, sizeof scope, "aws:amz:%s:s3", s3->region);
    return SET(CURLOPT_AWS_SIGV4, scope) && SET(CURLOPT_USERNAME, s3->key_id) &&
           SET(CURLOPT_PASSWORD, s3->secret) &&
           add_header(transfer, "x-amz-content-sha256", empty_hash) &&
           (!s3->token || add_header(transfer, "x-amz-security-token", s3->token)) &&
           SET(CURLOPT_HTTPHEADER, transfer->headers);
}

/* Redirects are followed here, not by libcurl, which would send our own headers along. */
static bool set_address(zg_transfer *transfer) {
    const zg_server *server = transfer->server;
    char *home = make_url(server, transfer->fetch);
    if (!home)
        return false;
    const char *url = transfer->location ? transfer->location : home;
    bool trusted = zg_same_origin(url, home);
    transfer->withheld = !trusted && (server->s3.key_id || *server->login);
    bool secure = zg_span_is(zg_address_split(url).scheme, "https");
    bool done = SET(CURLOPT_URL, url) && SET(CURLOPT_PIPEWAIT, (long)secure) &&
                (!trusted || set_credentials(transfer));
    free(home);
    return done;
}

static bool set_range(zg_transfer *transfer) {
    const zg_read *read = &transfer->fetch->read;
    if (transfer->question == ZG_ASK_HEAD)
        return SET(CURLOPT_NOBODY, 1L);
    /* Metadata gains by compression. A chunk does not, but may be stored with an encoding. */
    if (read->kind == ZG_READ_WHOLE)
        return SET(CURLOPT_ACCEPT_ENCODING, read->expected ? "identity" : "");
    char range[48] = "0-0";
    if (transfer->question == ZG_ASK_VALUE && read->kind == ZG_READ_TAIL)
        snprintf(range, sizeof range, "-%zu", read->size);
    else if (transfer->question == ZG_ASK_VALUE)
        snprintf(range, sizeof range, "%" PRIu64 "-%" PRIu64, read->offset,
                 read->offset + read->size - 1);
    return SET(CURLOPT_RANGE, range);
}

/* With a folder of certificates as well as a bundle, libcurl parses the bundle for every
 * connection.
 */
static bool set_certificates(zg_transfer *transfer) {
    static const char *const variables[] = {"AWS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"};
    const char *bundle = nullptr;
    for (size_t i = !transfer->server->s3.bucket; i < ZG_COUNT(variables); i++)
        if (!bundle || !*bundle)
            bundle = getenv(variables[i]);
    if (!bundle || !*bundle)
        bundle = curl.curl_version_info(CURLVERSION_NOW)->cainfo;
    if (bundle)
        (void)SET(CURLOPT_CAPATH, getenv("SSL_CERT_DIR"));
    return !bundle || SET(CURLOPT_CAINFO, bundle);
}

static double give_up_at(const zg_transfer *transfer) {
    return fmax(transfer->troubled_since, *transfer->last_success) + transfer->server->timeout;
}

bool zg_transfer_start(zg_transfer *transfer) {
    double now = zg_transfer_clock();
    transfer->gave_up = transfer->failures && now > give_up_at(transfer);
    if (transfer->gave_up) {
        transfer->fetch->status = ZG_ERR_IO; /* with the last attempt's cause */
        return false;
    }
    transfer->began_at = transfer->began_at > 0 ? transfer->began_at : now;
    transfer->started_at = transfer->progressed_at = now;
    transfer->connected = false;
    zg_response_reset(&transfer->response, transfer->fetch);
    transfer->request = curl.curl_easy_init();
    transfer->server->running += transfer->request != nullptr;
    if (transfer->request && set_address(transfer) && set_range(transfer) &&
        set_certificates(transfer) && SET(CURLOPT_NOSIGNAL, 1L) &&
        SET(CURLOPT_USERAGENT, "ziggurat/" ZG_VERSION) && SET(CURLOPT_BUFFERSIZE, 64L << 10) &&
        SET(CURLOPT_HEADERFUNCTION, on_header) && SET(CURLOPT_HEADERDATA, transfer) &&
        SET(CURLOPT_WRITEFUNCTION, on_body) && SET(CURLOPT_WRITEDATA, transfer) &&
        SET(CURLOPT_PREREQFUNCTION, on_connected) && SET(CURLOPT_PREREQDATA, transfer) &&
        SET(CURLOPT_SOCKOPTFUNCTION, on_socket) && SET(CURLOPT_PRIVATE, transfer))
        return true;
    zg_fetch_fail(transfer->fetch, ZG_ERR_MEMORY, "out of memory, or libcurl is older than 7.80");
    return false;
}

/* A small server nearby, such as Python's, drops the connections past its short queue, and TCP
 * would wait a second to try again. Returns when to do so ourselves. */
static double reconnect_at(const zg_transfer *transfer) {
    double quickest = transfer->server->quickest_connect;
    bool worth_it = !transfer->connected && !transfer->location && quickest > 0 &&
                    quickest < 0.005 && transfer->started_at < transfer->began_at + 2;
    return worth_it ? transfer->started_at + 0.01 + 4 * quickest : INFINITY;
}

/* The first attempt is dropped early, as a stall is usually one bad connection. A later one has the
 * rest of the time, as the server may just be slow. */
double zg_transfer_deadline(const zg_transfer *transfer) {
    double timeout = transfer->server->timeout, since = transfer->progressed_at;
    double stall = transfer->failures
                       ? ZG_CLAMP(give_up_at(transfer), since + timeout / 4, since + timeout)
                       : since + timeout / 4;
    return fmin(stall, reconnect_at(transfer));
}

static void narrow_window(const zg_transfer *transfer) {
    zg_server *server = transfer->server;
    if (transfer->started_at < server->narrowed_at)
        return;
    server->window = ZG_MAX(ZG_MIN(server->window, 2 * server->running) / 2, NARROWEST_WINDOW);
    server->narrowed_at = zg_transfer_clock();
}

/* The fetch holds the cause. Failures count only while no other read of the batch gets through. */
static zg_next retry(zg_transfer *transfer, double least_wait) {
    double now = zg_transfer_clock();
    if (!transfer->failures)
        transfer->troubled_since = transfer->progressed_at;
    transfer->failures = *transfer->last_success > transfer->failed_at ? 1 : transfer->failures + 1;
    transfer->failed_at = now;
    double jitter = 0.75 + (double)(zg_mix64((uint64_t)(now * 1e9)) % 1024) / 2048;
    double backoff = ldexp(transfer->server->timeout / 400, transfer->failures) * jitter;
    transfer->not_before = now + fmax(backoff, least_wait);
    transfer->gave_up =
        transfer->not_before > give_up_at(transfer) ||
        transfer->failures >= (transfer->server->answered ? MOST_FAILURES : MOST_FAILURES_UNHEARD);
    if (transfer->fetch->read.kind == ZG_READ_TAIL && transfer->failures == 3)
        transfer->question = ZG_ASK_HEAD; /* the range may be what it chokes on */
    free(transfer->location);             /* a signed address may have expired */
    transfer->location = nullptr;
    transfer->redirects = 0;
    return transfer->gave_up ? ZG_TRANSFER_DONE : ZG_TRANSFER_AGAIN;
}

static zg_next follow_redirect(zg_transfer *transfer) {
    const char *from = nullptr, *to = nullptr, *problem = nullptr;
    curl.curl_easy_getinfo(transfer->request, CURLINFO_EFFECTIVE_URL, &from);
    curl.curl_easy_getinfo(transfer->request, CURLINFO_REDIRECT_URL, &to);
    if (!from || !to || !zg_address_is_remote(to) || zg_span_is(zg_address_split(to).scheme, "s3"))
        problem = "to no http(s) address";
    else if (zg_address_split(to).scheme.length < zg_address_split(from).scheme.length)
        problem = "from https to plain http";
    else if (++transfer->redirects > MOST_REDIRECTS)
        problem = "without end";
    if (problem) {
        zg_fetch_fail(transfer->fetch, ZG_ERR_IO, "the server redirects %s", problem);
        return ZG_TRANSFER_DONE;
    }
    free(transfer->location);
    if ((transfer->location = strdup(to)))
        return ZG_TRANSFER_AGAIN;
    zg_fetch_fail(transfer->fetch, ZG_ERR_MEMORY, "out of memory");
    return ZG_TRANSFER_DONE;
}

/* S3 names a bucket's region when it is asked in another. */
static bool move_to_region(zg_transfer *transfer) {
    zg_s3 *s3 = &transfer->server->s3;
    const zg_response *response = &transfer->response;
    if (!s3->bucket || !*response->region || (response->code != 301 && response->code != 400) ||
        transfer->location || transfer->redirects++)
        return false;
    char *region = strdup(response->region);
    if (region) {
        free(s3->region);
        s3->region = region;
    }
    return region != nullptr;
}

static zg_next ask_for_length(zg_transfer *transfer) {
    transfer->server->mishandles_tails = true;
    transfer->question = ZG_ASK_HEAD;
    return ZG_TRANSFER_AGAIN;
}

/* Turns the tail into a range. */
static zg_next take_length(zg_transfer *transfer) {
    const zg_response *response = &transfer->response;
    zg_read *read = &transfer->fetch->read;
    uint64_t total = response->code == 200 ? response->length : response->total;
    if (total == ZG_UNKNOWN_OFFSET || !total) {
        zg_fetch_fail(transfer->fetch, ZG_ERR_IO, "it is empty, or the server hides its length");
        return transfer->question++ == ZG_ASK_HEAD ? ZG_TRANSFER_AGAIN : ZG_TRANSFER_DONE;
    }
    read->kind = ZG_READ_RANGE;
    read->size = (size_t)ZG_MIN(read->size, total);
    read->offset = total - read->size;
    transfer->question = ZG_ASK_VALUE;
    return ZG_TRANSFER_AGAIN;
}

static zg_next take_value(zg_transfer *transfer, bool ended_well) {
    zg_fetch *fetch = transfer->fetch;
    zg_server *server = transfer->server;
    if (transfer->response.code == 200 && fetch->read.kind != ZG_READ_WHOLE &&
        transfer->response.length > fetch->read.size)
        server->ignores_ranges = true;
    if (ended_well && zg_response_finish(&transfer->response)) {
        server->window = ZG_MIN(server->window + 1, ZG_MOST_IN_FLIGHT);
        return ZG_TRANSFER_DONE;
    }
    if (fetch->status != ZG_OK)
        return ZG_TRANSFER_DONE;
    if (fetch->read.kind == ZG_READ_TAIL)
        return ask_for_length(transfer);
    zg_fetch_fail(fetch, ZG_ERR_IO, "the server sent other bytes than were asked for");
    return retry(transfer, 0);
}

static const char *advice(const zg_transfer *transfer) {
    const zg_server *server = transfer->server;
    if (transfer->withheld)
        return ", from another host, to which credentials are not sent";
    if (server->s3.bucket)
        return server->s3.key_id
                   ? ": check the AWS credentials, or set AWS_NO_SIGN_REQUEST=yes for a public bucket"
                   : ": the path is wrong, or the bucket needs AWS credentials";
    return ": the address is wrong, or access is denied";
}

static zg_next take_refusal(zg_transfer *transfer) {
    zg_fetch *fetch = transfer->fetch;
    int code = transfer->response.code;
    char name[48];
    zg_response_error_code(&transfer->response, name);
    zg_fetch_fail(fetch, ZG_ERR_IO, "HTTP %d%s%s%s", code, *name ? " " : "", name,
                  code == 401 || code == 403 ? advice(transfer) : "");
    if (code == 404 && strcmp(name, "NoSuchBucket") != 0)
        fetch->outcome = ZG_FETCH_ABSENT;
    else if (code == 403 && !transfer->withheld && (!*name || !strcmp(name, "AccessDenied")))
        fetch->outcome = ZG_FETCH_FORBIDDEN;
    else if (code == 416)
        zg_fetch_fail(fetch, ZG_ERR_FORMAT, "cut short: it ends before byte %" PRIu64,
                      fetch->read.offset + 1);
    if (code != 408 && code != 429 && (code < 500 || code == 501))
        return ZG_TRANSFER_DONE;
    if (code == 429 || code == 503)
        narrow_window(transfer);
    curl_off_t wait = 0;
    curl.curl_easy_getinfo(transfer->request, CURLINFO_RETRY_AFTER, &wait);
    return retry(transfer, fmin((double)wait, transfer->server->timeout / 4));
}

static zg_next take_answer(zg_transfer *transfer, bool ended_well) {
    int code = transfer->response.code;
    if (move_to_region(transfer))
        return ZG_TRANSFER_AGAIN;
    if (code / 100 == 3)
        return follow_redirect(transfer);
    if (code == 200 || code == 206)
        return transfer->question == ZG_ASK_VALUE ? take_value(transfer, ended_well)
                                                  : take_length(transfer);
    if (transfer->question == ZG_ASK_HEAD) {
        transfer->question = ZG_ASK_ONE_BYTE;
        return ZG_TRANSFER_AGAIN;
    }
    if (transfer->fetch->read.kind == ZG_READ_TAIL && transfer->question == ZG_ASK_VALUE &&
        (code == 400 || code == 416 || code == 501))
        return ask_for_length(transfer);
    return take_refusal(transfer);
}

static zg_next take_broken_connection(zg_transfer *transfer, CURLcode result) {
    zg_fetch *fetch = transfer->fetch;
    if (result == CURLE_OPERATION_TIMEDOUT) {
        if (isfinite(reconnect_at(transfer)))
            return ZG_TRANSFER_AGAIN;
        narrow_window(transfer);
        zg_fetch_fail(fetch, ZG_ERR_IO, "timed out: the server has stalled");
        return retry(transfer, 0);
    }
    zg_fetch_fail(fetch, result == CURLE_OUT_OF_MEMORY ? ZG_ERR_MEMORY : ZG_ERR_IO, "%s",
                  curl.curl_easy_strerror(result));
    bool lasting = result == CURLE_OUT_OF_MEMORY || result == CURLE_URL_MALFORMAT ||
                   result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    return lasting ? ZG_TRANSFER_DONE : retry(transfer, 0);
}

static void learn_about_server(zg_transfer *transfer) {
    zg_server *server = transfer->server;
    server->answered |= transfer->connected;
    curl_off_t connect = 0, handshake = 0;
    curl.curl_easy_getinfo(transfer->request, CURLINFO_CONNECT_TIME_T, &connect);
    curl.curl_easy_getinfo(transfer->request, CURLINFO_APPCONNECT_TIME_T, &handshake);
    long made = 0;
    curl.curl_easy_getinfo(transfer->request, CURLINFO_NUM_CONNECTS, &made);
    double seconds = 1e-6 * (double)connect;
    if (made && connect && !handshake && transfer->connected && !transfer->location &&
        (server->quickest_connect == 0 || seconds < server->quickest_connect))
        server->quickest_connect = seconds;
}

zg_next zg_transfer_end(zg_transfer *transfer, CURLcode result) {
    bool we_stopped_it = result == CURLE_WRITE_ERROR;
    zg_next next = result == CURLE_OK || we_stopped_it
                       ? take_answer(transfer, !we_stopped_it || transfer->response.satisfied)
                       : take_broken_connection(transfer, result);
    learn_about_server(transfer);
    close_request(transfer);
    return next;
}
