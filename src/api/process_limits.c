#include "api/process_limits.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/numbers.h"

#define MEMBERSHIP "/proc/self/cgroup"
#define ROOT "/sys/fs/cgroup"

/* The word at `place` in a small file; infinite if it is missing, "max" or -1. */
static double read_limit(const char *folder, const char *name, int place) {
    char path[PATH_MAX + 32], text[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    const char *word = fgets(text, sizeof text, file);
    fclose(file);
    if (word && place > 0)
        word = strchr(word, ' ');
    long long value = word ? strtoll(word, nullptr, 10) : 0;
    return value > 0 ? (double)value : INFINITY;
}

/* Infinite over infinite is NaN, which fmin passes over. */
static double cpus_in(const char *folder, bool unified) {
    return unified ? read_limit(folder, "cpu.max", 0) / read_limit(folder, "cpu.max", 1)
                   : read_limit(folder, "cpu.cfs_quota_us", 0) /
                         read_limit(folder, "cpu.cfs_period_us", 0);
}

static double bytes_in(const char *folder, bool unified) {
    return unified ? fmin(read_limit(folder, "memory.max", 0), read_limit(folder, "memory.high", 0))
                   : read_limit(folder, "memory.limit_in_bytes", 0);
}

static bool lists(char *controllers, const char *wanted) {
    for (const char *name = nullptr; (name = strsep(&controllers, ","));)
        if (!strcmp(name, wanted))
            return true;
    return false;
}

/* The tightest limit on the process's group or any above it. Lines are ID:CONTROLLERS:PATH. */
static double tightest(const char *membership, const char *root, const char *controller,
                       double (*limit_in)(const char *, bool)) {
    double least = INFINITY;
    char line[PATH_MAX], folder[PATH_MAX];
    FILE *file = fopen(membership, "re");
    while (file && fgets(line, sizeof line, file)) {
        char *path = line;
        line[strcspn(line, "\n")] = 0;
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        bool unified = path && !*controllers;
        if (!path || !(unified || lists(controllers, controller)))
            continue;
        for (char *end = strchr(path, 0); end; end = strrchr(path, '/')) {
            *end = 0;
            snprintf(folder, sizeof folder, "%s/%s%s", root, unified ? "." : controller, path);
            least = fmin(least, limit_in(folder, unified));
        }
    }
    if (file)
        fclose(file);
    return least;
}

double zg_cgroup_cpus(const char *membership, const char *root) {
    return tightest(membership, root, "cpu", cpus_in);
}

double zg_cgroup_bytes(const char *membership, const char *root) {
    return tightest(membership, root, "memory", bytes_in);
}

int zg_cpu_limit(void) {
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed)
                      ? (double)sysconf(_SC_NPROCESSORS_ONLN)
                      : CPU_COUNT(&allowed);
    cpus = fmin(cpus, ceil(zg_cgroup_cpus(MEMBERSHIP, ROOT)));
    return (int)ZG_CLAMP(cpus, 1, 1024);
}

size_t zg_memory_limit(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
    for (size_t i = 0; i < ZG_COUNT(resources); i++) {
        struct rlimit limit;
        /* Stacks and the allocator's arenas count against these too. */
        if (!getrlimit(resources[i], &limit) && limit.rlim_cur != RLIM_INFINITY)
            bytes = fmin(bytes, (double)limit.rlim_cur / 2);
    }
    return (size_t)fmin(bytes, zg_cgroup_bytes(MEMBERSHIP, ROOT));
}
