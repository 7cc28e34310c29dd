#include "access.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

zg_status access_init(access_rules *rules, const char *address, zg_error *err) {
    struct in_addr parsed;
    if (inet_pton(AF_INET, address, &parsed) != 1)
        return viewer_fail(err, ZG_ERR_USAGE,
                           "the host must be an IPv4 address, such as 127.0.0.1 or 0.0.0.0");
    snprintf(rules->host, sizeof rules->host, "%s", address);
    if (parsed.s_addr == INADDR_ANY && gethostname(rules->host, sizeof rules->host - 1))
        return viewer_fail(err, ZG_ERR_IO, "this machine's name: %s", strerror(errno));

    unsigned char random[TOKEN_LENGTH / 2];
    if (getentropy(random, sizeof random))
        return viewer_fail(err, ZG_ERR_IO, "no random bytes for the token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(rules->token + 2 * i, 3, "%02x", random[i]);
    return ZG_OK;
}

/* Whether `authority` is `name` with any port, since a tunnel may change the port. */
static bool is_host(const char *authority, const char *name) {
    size_t length = strlen(name);
    if (strncasecmp(authority, name, length) != 0)
        return false;
    const char *port = authority + length;
    return !*port || (*port == ':' && port[1 + strspn(port + 1, "0123456789")] == '\0');
}

static bool is_ours(const access_rules *rules, const char *authority) {
    return is_host(authority, "127.0.0.1") || is_host(authority, "localhost") ||
           is_host(authority, "[::1]") || is_host(authority, rules->host);
}

bool access_allows_site(const access_rules *rules, const char *host, const char *origin) {
    static const char scheme[] = "http://";
    if (!host || !is_ours(rules, host))
        return false;
    return !origin || (strncmp(origin, scheme, strlen(scheme)) == 0 &&
                       is_ours(rules, origin + strlen(scheme)));
}

bool access_has_token(const access_rules *rules, const char *text) {
    if (strnlen(text, TOKEN_LENGTH) < TOKEN_LENGTH)
        return false;
    volatile int difference = 0;
    for (int i = 0; i < TOKEN_LENGTH; i++)
        difference |= text[i] ^ rules->token[i];
    return difference == 0;
}
