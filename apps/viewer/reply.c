#include <string.h>

#include "server.h"

/* The page may load and reach nothing but this server, and never passes its address on. */
static const char policy[] =
    "Cache-Control: no-store\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'\r\n";

void reply_head(struct mg_connection *connection, int code, const char *type, long long length) {
    char framing[64] = "Transfer-Encoding: chunked";
    if (length >= 0)
        snprintf(framing, sizeof framing, "Content-Length: %lld", length);
    mg_printf(connection, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n%s\r\nConnection: close\r\n%s\r\n",
              code, mg_get_response_code_text(connection, code), type, framing, policy);
}

int reply(struct mg_connection *connection, int code, const char *type, const void *body,
          size_t size) {
    reply_head(connection, code, type, (long long)size);
    mg_write(connection, body, size);
    return code;
}

int reply_text(struct mg_connection *connection, int code, const char *text) {
    return reply(connection, code, "text/plain; charset=utf-8", text, strlen(text));
}
