#include "store/s3.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "store/address.h"
#include "store/store.h"

typedef enum { KEY_ID, SECRET, TOKEN, REGION, ENDPOINT, SERVICES, HELPER, SETTINGS } setting;

static const struct {
    const char *name;
    setting which;
} profile_keys[] = {{"aws_access_key_id", KEY_ID},  {"aws_secret_access_key", SECRET},
                    {"aws_session_token", TOKEN},   {"region", REGION},
                    {"endpoint_url", ENDPOINT},     {"services", SERVICES},
                    {"credential_process", HELPER}, {"role_arn", HELPER},
                    {"sso_session", HELPER},        {"sso_start_url", HELPER}};

typedef struct {
    char *values[SETTINGS];
    bool found;
} profile;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = 0;
    return text;
}

/* Whether `line` is "[name]" or "[kind name]". */
static bool opens_section(char *line, const char *kind, const char *name) {
    line[strcspn(line, "]")] = 0;
    char *title = trim(line + 1);
    size_t skip = strlen(kind);
    if (!strncmp(title, kind, skip) && isblank((unsigned char)title[skip]))
        return !strcmp(trim(title + skip), name);
    return !strcmp(kind, "profile") && !strcmp(title, name);
}

static zg_status keep_setting(profile *settings, const char *key, const char *value,
                              zg_error *err) {
    size_t i = 0;
    while (i < ZG_COUNT(profile_keys) && strcasecmp(key, profile_keys[i].name) != 0)
        i++;
    if (i == ZG_COUNT(profile_keys))
        return ZG_OK;
    char **slot = &settings->values[profile_keys[i].which];
    free(*slot);
    return (*slot = strdup(value)) ? ZG_OK : zg_out_of_memory(err);
}

/* A key with no value, such as "s3 =", starts a block of indented settings for that service. */
static zg_status read_section(FILE *file, const char *kind, const char *name, profile *settings,
                              zg_error *err) {
    char line[16384];
    bool inside = false, other_service = false;
    while (fgets(line, sizeof line, file)) {
        char *text = trim(line + (strncmp(line, "\xef\xbb\xbf", 3) ? 0 : 3));
        char *equals = strchr(text, '=');
        other_service &= text != line || !*text;
        if (*text == '[') {
            settings->found |= inside = opens_section(text, kind, name);
        } else if (inside && equals && !strchr("#;", *text)) {
            *equals = 0;
            const char *key = trim(text), *value = trim(equals + 1);
            if (!*value)
                other_service = strcmp(key, "s3") != 0;
            else if (!other_service)
                ZG_TRY(keep_setting(settings, key, value, err));
        }
    }
    return ZG_OK;
}

static zg_status read_file(const char *path_variable, const char *file_name, const char *kind,
                           const char *name, profile *settings, zg_error *err) {
    char usual[4096];
    snprintf(usual, sizeof usual, "%s/.aws/%s", either(variable("HOME"), ""), file_name);
    const char *path = either(variable(path_variable), usual);
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT || errno == ENOTDIR
                   ? ZG_OK
                   : zg_fail(err, ZG_ERR_IO, "%s: %s", path, strerror(errno));
    zg_status status = read_section(file, kind, name, settings, err);
    fclose(file);
    return status;
}

static zg_status read_profile(const char *name, profile *settings, zg_error *err) {
    ZG_TRY(read_file("AWS_CONFIG_FILE", "config", "profile", name, settings, err));
    char *services = settings->values[SERVICES];
    settings->values[SERVICES] = nullptr;
    zg_status status =
        services ? read_file("AWS_CONFIG_FILE", "config", "services", services, settings, err)
                 : ZG_OK;
    free(services);
    ZG_TRY(status);
    return read_file("AWS_SHARED_CREDENTIALS_FILE", "credentials", "profile", name, settings, err);
}

/* These go into headers, so a line break must not. */
static zg_status copy_setting(const char *value, const char *what, char **out, zg_error *err) {
    if (!value)
        return ZG_OK;
    if (!(*out = strdup(value + strspn(value, " \t"))))
        return zg_out_of_memory(err);
    for (const char *c = trim(*out); *c; c++)
        if (iscntrl((unsigned char)*c))
            return zg_fail(err, ZG_ERR_USAGE, "the AWS %s holds a control character", what);
    return ZG_OK;
}

static zg_status choose_credentials(zg_s3 *s3, const profile *settings, const char *named,
                                    zg_error *err) {
    const char *unsigned_flag = variable("AWS_NO_SIGN_REQUEST");
    if (unsigned_flag && strchr("1yYtT", *unsigned_flag))
        return ZG_OK;
    const char *key_id = variable("AWS_ACCESS_KEY_ID"), *secret = variable("AWS_SECRET_ACCESS_KEY");
    const char *token = variable("AWS_SESSION_TOKEN");
    if (!key_id && !secret) {
        key_id = settings->values[KEY_ID];
        secret = settings->values[SECRET];
        token = settings->values[TOKEN];
        if (named && !settings->found)
            return zg_fail(err, ZG_ERR_IO, "there is no AWS profile \"%s\"", named);
        if (named && !key_id && settings->values[HELPER])
            return zg_fail(err, ZG_ERR_UNSUPPORTED,
                           "the AWS profile \"%s\" holds no keys; export them first with: "
                           "eval \"$(aws configure export-credentials --format env)\"",
                           named);
    }
    if (!key_id != !secret)
        return zg_fail(err, ZG_ERR_IO, "the AWS credentials lack %s",
                       key_id ? "AWS_SECRET_ACCESS_KEY" : "AWS_ACCESS_KEY_ID");
    ZG_TRY(copy_setting(key_id, "access key", &s3->key_id, err));
    ZG_TRY(copy_setting(secret, "secret key", &s3->secret, err));
    return copy_setting(token, "session token", &s3->token, err);
}

static zg_status choose_place(zg_s3 *s3, const profile *settings, zg_error *err) {
    const char *region = either(variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"));
    ZG_TRY(copy_setting(either(region, either(settings->values[REGION], "us-east-1")), "region",
                        &s3->region, err));
    if (!zg_s3_is_name(s3->region))
        return zg_fail(err, ZG_ERR_IO, "\"%s\" is not an AWS region", s3->region);
    const char *endpoint = either(variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL"));
    ZG_TRY(
        copy_setting(either(endpoint, settings->values[ENDPOINT]), "endpoint", &s3->endpoint, err));
    if (s3->endpoint && (!zg_address_is_remote(s3->endpoint) || tolower(*s3->endpoint) != 'h'))
        return zg_fail(err, ZG_ERR_IO, "the S3 endpoint must start with https:// or http://");
    return ZG_OK;
}

bool zg_s3_is_name(const char *text) {
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";
    return *text && !text[strspn(text, allowed)];
}

zg_status zg_s3_configure(zg_s3 *s3, const char *bucket, int length, zg_error *err) {
    if (!(s3->bucket = strndup(bucket, (size_t)length)))
        return zg_out_of_memory(err);
    if (!zg_s3_is_name(s3->bucket))
        return zg_fail(err, ZG_ERR_USAGE, "\"%s\" is not a bucket's name", s3->bucket);
    const char *named = either(variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE"));
    profile settings = {};
    zg_status status = read_profile(either(named, "default"), &settings, err);
    if (status == ZG_OK)
        status = choose_credentials(s3, &settings, named, err);
    if (status == ZG_OK)
        status = choose_place(s3, &settings, err);
    for (int i = 0; i < SETTINGS; i++)
        free(settings.values[i]);
    return status;
}

void zg_s3_clear(zg_s3 *s3) {
    char *owned[] = {s3->bucket, s3->region, s3->endpoint, s3->key_id, s3->secret, s3->token};
    for (size_t i = 0; i < ZG_COUNT(owned); i++)
        free(owned[i]);
    *s3 = (zg_s3){};
}

char *zg_s3_bucket_url(const zg_s3 *s3) {
    if (s3->endpoint) {
        char *endpoint = zg_address_without_secrets(s3->endpoint);
        char *url = endpoint ? zg_format_new("%s/%s", endpoint, s3->bucket) : nullptr;
        free(endpoint);
        return url;
    }
    const char *domain = strncmp(s3->region, "cn-", 3) ? "amazonaws.com" : "amazonaws.com.cn";
    /* Amazon's certificate covers one label only. */
    return strpbrk(s3->bucket, "._")
               ? zg_format_new("https://s3.%s.%s/%s", s3->region, domain, s3->bucket)
               : zg_format_new("https://%s.s3.%s.%s", s3->bucket, s3->region, domain);
}
