/* Preloaded into a program, makes its allocation number $FAIL_ALLOCATION (from 0) fail. Without
 * that variable, prints the number of allocations at exit. For glibc only. */
#include <dlfcn.h>
#include <errno.h>
#include <json-c/json.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static atomic_long made;
static long doomed = -1;
static thread_local int parsing __attribute__((tls_model("initial-exec")));

/* Runs after the constructors of the other libraries, which cannot report a failure. */
__attribute__((constructor)) static void start(void) {
    const char *text = getenv("FAIL_ALLOCATION");
    doomed = text ? strtol(text, nullptr, 10) : -1;
    made = 0;
}

__attribute__((destructor)) static void report(void) {
    if (doomed < 0)
        fprintf(stderr, "\n%ld\n", (long)made);
}

/* json-c does not check all of its parser's allocations. The library reserves for them beforehand,
 * and it is that reservation which fails here. */
#define PARSE_SAFELY(function, ...)                                                                \
    parsing++;                                                                                     \
    json_object *parsed = ((typeof(function) *)dlsym(RTLD_NEXT, #function))(__VA_ARGS__);          \
    parsing--;                                                                                     \
    return parsed

json_object *json_tokener_parse_ex(json_tokener *tokener, const char *text, int size) {
    PARSE_SAFELY(json_tokener_parse_ex, tokener, text, size);
}

/* The program's own table of options. */
json_object *json_tokener_parse(const char *text) {
    PARSE_SAFELY(json_tokener_parse, text);
}

static bool fails(void) {
    if (parsing || made++ != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return fails() ? nullptr : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return fails() ? nullptr : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return fails() ? nullptr : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return fails() ? nullptr : __libc_memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
    void *found = aligned_alloc(alignment, size);
    if (found)
        *memory = found;
    return found ? 0 : ENOMEM;
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
