#include "store/network.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/dynamic.h"
#include "base/numbers.h"
#include "store/transfer.h"

// clang-format off
#define FUNCTIONS(X) \
    X(curl_global_init) X(curl_multi_init) X(curl_multi_cleanup) \
    X(curl_multi_setopt) X(curl_multi_add_handle) X(curl_multi_remove_handle) \
    X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_wakeup) \
    X(curl_multi_info_read) X(curl_easy_getinfo)
// clang-format on
ZG_DYNAMIC_LIBRARY(curl, "libcurl.so.4", FUNCTIONS);

enum { CANCEL_POLL_NANOSECONDS = 10000000 };

typedef struct {
    zg_transfer transfer;  /* first: a request leads back to it */
    zg_download *download; /* nullptr if the slot is free */
} slot;

typedef struct pump {
    pthread_t thread;
    CURLM *multi;
    zg_download *downloads;
    bool closing;
    slot slots[ZG_MOST_IN_FLIGHT];
    struct pump *inherited; /* a parent process's, whose connections are not ours to close */
} pump;

/* The thread holds the lock except while libcurl moves bytes or waits for them. */
static struct {
    pthread_mutex_t lock;
    bool prepared;
    int users;
    pump *running, *inherited;
} network = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t cost(const zg_fetch *fetch) {
    return fetch->read.kind == ZG_READ_RANGE ? fetch->read.size : fetch->read.expected;
}

static void hand_over(zg_download *download, zg_fetch *fetch) {
    *(download->first_done ? &download->last_done->next : &download->first_done) = fetch;
    download->last_done = fetch;
    pthread_cond_broadcast(&download->changed);
}

static void vacate(slot *place) {
    zg_download *download = place->download;
    zg_transfer *transfer = &place->transfer;
    if (transfer->fetch->outcome != ZG_FETCH_FAILED)
        download->last_success = zg_transfer_clock();
    else if (transfer->gave_up && download->last_success < transfer->troubled_since)
        download->hopeless = transfer->fetch;
    zg_transfer_clear(transfer);
    place->download = nullptr;
    download->transfers--;
    hand_over(download, transfer->fetch);
}

static bool may_start(const zg_download *download) {
    return !download->stopped && download->started < download->count &&
           (!download->held ||
            download->held + cost(&download->fetches[download->started]) <= download->budget);
}

static zg_fetch *take_next_fetch(zg_download *download) {
    zg_fetch *fetch = &download->fetches[download->started++];
    download->held += fetch->cost = cost(fetch);
    return fetch;
}

/* Downloads take turns at the free slots. */
static void admit(pump *self) {
    slot *place = self->slots, *end = self->slots + ZG_MOST_IN_FLIGHT;
    for (bool any = true; any;) {
        any = false;
        for (zg_download *download = self->downloads; download; download = download->next) {
            while (download->hopeless && may_start(download)) {
                zg_fetch *fetch = take_next_fetch(download);
                zg_fetch_fail(fetch, ZG_ERR_IO, "%s", download->hopeless->cause);
                hand_over(download, fetch);
            }
            while (place < end && place->download)
                place++;
            if (place == end || !may_start(download))
                continue;
            zg_transfer_init(&place->transfer, download->server, take_next_fetch(download),
                             &download->last_success);
            place->download = download;
            download->transfers++;
            any = true;
        }
    }
}

static void end_request(pump *self, slot *place, CURLcode result) {
    curl.curl_multi_remove_handle(self->multi, place->transfer.request);
    if (zg_transfer_end(&place->transfer, result) == ZG_TRANSFER_DONE)
        vacate(place);
}

static void start_request(pump *self, slot *place) {
    if (!zg_transfer_start(&place->transfer)) {
        vacate(place);
    } else if (curl.curl_multi_add_handle(self->multi, place->transfer.request) != CURLM_OK) {
        zg_fetch_fail(place->transfer.fetch, ZG_ERR_MEMORY, "out of memory");
        vacate(place);
    }
}

/* Deadlines are judged at `looked_at`, from before libcurl's last turn, so that our own slowness is
 * never taken for the server's. */
static void end_requests(pump *self, double looked_at) {
    int left;
    for (const CURLMsg *message; (message = curl.curl_multi_info_read(self->multi, &left));) {
        char *place = nullptr;
        curl.curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &place);
        if (message->msg == CURLMSG_DONE && place)
            end_request(self, (slot *)place, message->data.result);
    }
    for (slot *place = self->slots; place < self->slots + ZG_MOST_IN_FLIGHT; place++) {
        CURL *request = place->transfer.request;
        if (place->download && place->download->stopped) {
            if (request)
                curl.curl_multi_remove_handle(self->multi, request);
            vacate(place);
        } else if (request && looked_at > zg_transfer_deadline(&place->transfer)) {
            end_request(self, place, CURLE_OPERATION_TIMEDOUT);
        }
    }
}

/* Returns when there is next something to do, if no bytes arrive before. */
static double start_requests(pump *self) {
    double now = zg_transfer_clock(), next = INFINITY;
    for (slot *place = self->slots; place < self->slots + ZG_MOST_IN_FLIGHT; place++) {
        const zg_transfer *transfer = &place->transfer;
        if (!place->download)
            continue;
        if (transfer->request) {
            next = fmin(next, zg_transfer_deadline(transfer));
        } else if (transfer->not_before > now) {
            next = fmin(next, transfer->not_before);
        } else if (transfer->server->running < transfer->server->window) {
            start_request(self, place);
            next = now;
        }
    }
    return next;
}

static void *run(void *argument) {
    pump *self = argument;
    pthread_mutex_lock(&network.lock);
    for (double looked_at = 0; !self->closing;) {
        end_requests(self, looked_at);
        looked_at = zg_transfer_clock();
        admit(self);
        double wait = start_requests(self) - zg_transfer_clock();
        int milliseconds =
            self->downloads ? (int)ceil(1e3 * ZG_CLAMP(wait, 0, ZG_LONGEST_POLL)) : INT_MAX;
        pthread_mutex_unlock(&network.lock);
        int active;
        curl.curl_multi_poll(self->multi, nullptr, 0, milliseconds, nullptr);
        curl.curl_multi_perform(self->multi, &active);
        pthread_mutex_lock(&network.lock);
    }
    pthread_mutex_unlock(&network.lock);
    curl.curl_multi_cleanup(self->multi); /* here, where SIGPIPE is blocked */
    return nullptr;
}

static zg_status start_thread(zg_error *err) {
    pump *made = calloc(1, sizeof *made);
    if (!made || !(made->multi = curl.curl_multi_init())) {
        free(made);
        return zg_out_of_memory(err);
    }
    curl.curl_multi_setopt(made->multi, CURLMOPT_MAXCONNECTS, (long)ZG_MOST_IN_FLIGHT);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&made->thread, nullptr, run, made);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (failure) {
        curl.curl_multi_cleanup(made->multi);
        free(made);
        return zg_fail(err, ZG_ERR_MEMORY, "cannot start a thread: %s", strerror(failure));
    }
    network.running = made;
    return ZG_OK;
}

static void lock(void) {
    pthread_mutex_lock(&network.lock);
}

static void unlock(void) {
    pthread_mutex_unlock(&network.lock);
}

static void after_fork_in_child(void) {
    if (network.running) {
        network.running->inherited = network.inherited;
        network.inherited = network.running;
    }
    network.running = nullptr;
    unlock();
}

zg_status zg_network_join(zg_error *err) {
    ZG_TRY(zg_dynamic_load(&curl_library, err));
    ZG_TRY(zg_transfer_load_library(err));
    lock();
    if (!network.prepared)
        network.prepared = curl.curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK &&
                           pthread_atfork(lock, unlock, after_fork_in_child) == 0;
    bool prepared = network.prepared;
    network.users += prepared;
    unlock();
    return prepared ? ZG_OK : zg_fail(err, ZG_ERR_MEMORY, "libcurl could not start");
}

void zg_network_leave(void) {
    lock();
    pump *closing = --network.users ? nullptr : network.running;
    if (closing) {
        closing->closing = true;
        network.running = nullptr;
        curl.curl_multi_wakeup(closing->multi);
    }
    unlock();
    if (closing)
        pthread_join(closing->thread, nullptr);
    free(closing);
}

zg_status zg_download_start(zg_download *download, zg_error *err) {
    lock();
    zg_status status = network.running ? ZG_OK : start_thread(err);
    if (status == ZG_OK) {
        pthread_cond_init(&download->changed, nullptr);
        download->next = network.running->downloads;
        network.running->downloads = download;
        curl.curl_multi_wakeup(network.running->multi);
    }
    unlock();
    return status;
}

zg_fetch *zg_download_next(zg_download *download, const zg_cancel *cancel) {
    zg_fetch *fetch = nullptr;
    lock();
    while (!download->stopped && !zg_cancelled(cancel) && !(fetch = download->first_done)) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        long nanoseconds = until.tv_nsec + CANCEL_POLL_NANOSECONDS;
        until =
            (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        pthread_cond_timedwait(&download->changed, &network.lock, &until);
    }
    if (fetch)
        download->first_done = fetch->next;
    unlock();
    return fetch;
}

void zg_download_release(zg_download *download, zg_fetch *fetch) {
    free(fetch->data);
    fetch->data = nullptr;
    lock();
    bool was_full = !may_start(download);
    download->held -= fetch->cost;
    if (was_full && may_start(download))
        curl.curl_multi_wakeup(network.running->multi);
    unlock();
}

void zg_download_stop(zg_download *download) {
    lock();
    download->stopped = true;
    pthread_cond_broadcast(&download->changed);
    if (download->transfers)
        curl.curl_multi_wakeup(network.running->multi);
    unlock();
}

void zg_download_end(zg_download *download) {
    zg_download_stop(download);
    lock();
    while (download->transfers)
        pthread_cond_wait(&download->changed, &network.lock);
    zg_download **link = &network.running->downloads;
    while (*link != download)
        link = &(*link)->next;
    *link = download->next;
    unlock();
    pthread_cond_destroy(&download->changed);
    for (zg_fetch *fetch = download->first_done; fetch; fetch = fetch->next)
        free(fetch->data);
}
