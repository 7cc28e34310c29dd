#include "link.h"

#include <assert.h>
#include <math.h>

/* What may wait beyond the round trip: enough to keep the link busy, and too little to feel. */
static constexpr double slack_seconds = 0.025;

client_link link_new(void) {
    /* A guess of 1 MB/s, with so little weight that the first frame overrules it. */
    return (client_link){.round_trip = INFINITY, .bytes = 2e3, .seconds = 0.002};
}

double link_speed(const client_link *link) {
    return link->bytes / link->seconds;
}

bool link_is_clear(const client_link *link) {
    if (link->sent - link->acknowledged == LINK_WINDOW)
        return false;
    double round_trip = isfinite(link->round_trip) ? link->round_trip : 0;
    return (double)link->bytes_flying <= link_speed(link) * (round_trip + slack_seconds);
}

size_t link_piece_size(const client_link *link) {
    return (size_t)fmin(fmax(link_speed(link) * slack_seconds, 8192), 4 << 20);
}

void link_sent(client_link *link, size_t bytes, double now) {
    assert(link->sent - link->acknowledged < LINK_WINDOW);
    unsigned place = link->sent++ % LINK_WINDOW;
    link->flying[place].sent_at = now;
    link->flying[place].bytes = bytes;
    link->bytes_flying += bytes;
}

void link_acknowledged(client_link *link, double now) {
    if (link->acknowledged == link->sent)
        return;
    unsigned place = link->acknowledged++ % LINK_WINDOW;
    double sent_at = link->flying[place].sent_at;
    size_t bytes = link->flying[place].bytes;
    link->bytes_flying -= bytes;
    link->round_trip = fmin(link->round_trip, now - sent_at);
    /* The time that this message had the link to itself. A tiny one tells only the round trip. */
    double busy = now - fmax(sent_at + link->round_trip, link->last_answer);
    link->last_answer = now;
    if (bytes < 1024)
        return;
    link->bytes = 0.8 * link->bytes + (double)bytes;
    link->seconds = 0.8 * link->seconds + fmax(busy, 1e-4);
}
