/* Who may use the server. */
#ifndef VIEWER_ACCESS_H
#define VIEWER_ACCESS_H

#include "common.h"

enum { TOKEN_LENGTH = 32 };

typedef struct {
    char token[TOKEN_LENGTH + 1];
    char host[256]; /* the name in the printed address; loopback names are always accepted */
} access_rules;

/* Makes a token. `address` is the IPv4 address that the server listens on. */
zg_status access_init(access_rules *rules, const char *address, zg_error *err);

/* Checks a request's Host and Origin headers; either may be nullptr. */
bool access_allows_site(const access_rules *rules, const char *host, const char *origin);

/* Whether `text` starts with the token, in time that does not depend on how much of it matches. */
bool access_has_token(const access_rules *rules, const char *text);

#endif
