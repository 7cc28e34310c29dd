/* Flow control. The page acknowledges each message once it has decoded it. From that, the link
 * learns its round trip and its speed, and holds back whatever would only wait in a queue. */
#ifndef VIEWER_LINK_H
#define VIEWER_LINK_H

#include <stddef.h>

enum { LINK_WINDOW = 16 };

typedef struct {
    struct {
        double sent_at;
        size_t bytes;
    } flying[LINK_WINDOW]; /* a ring */
    unsigned sent, acknowledged;
    size_t bytes_flying;
    double round_trip;     /* the shortest seen */
    double last_answer;    /* when the last acknowledgement came */
    double bytes, seconds; /* fading sums of what was delivered, and how long it took */
} client_link;

client_link link_new(void);

/* Bytes a second. */
double link_speed(const client_link *link);

/* Whether a message sent now would start to arrive at once. */
bool link_is_clear(const client_link *link);

/* How much of a large message to send at a time, so that newer frames can overtake the rest. */
size_t link_piece_size(const client_link *link);

/* The link must be clear. */
void link_sent(client_link *link, size_t bytes, double now);

/* For the oldest message in flight, if there is one. */
void link_acknowledged(client_link *link, double now);

#endif
