/* Where an s3:// address is, and who signs for it: from the AWS variables and profile files. */
#ifndef ZG_STORE_S3_H
#define ZG_STORE_S3_H

#include "base/error.h"

/* Every string is nullptr if it is not set. */
typedef struct {
    char *bucket, *region, *endpoint;
    char *key_id, *secret, *token; /* requests are anonymous without the first two */
} zg_s3;

/* `s3` starts zeroed. Clear it afterwards, even on failure. Nothing is asked of the network. */
zg_status zg_s3_configure(zg_s3 *s3, const char *bucket, int length, zg_error *err);
void zg_s3_clear(zg_s3 *s3);

/* The bucket's http(s) address, with no slash at its end, to free. nullptr if out of memory. */
char *zg_s3_bucket_url(const zg_s3 *s3);

/* Whether `text` can be a bucket or a region: both become part of a host's name. */
bool zg_s3_is_name(const char *text);

#endif
