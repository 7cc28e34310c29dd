/* What this process may use, by its affinity, its control groups and the machine. */
#ifndef ZG_API_PROCESS_LIMITS_H
#define ZG_API_PROCESS_LIMITS_H

#include <stddef.h>

int zg_cpu_limit(void);
size_t zg_memory_limit(void);

/* The same from control groups alone, infinite if they set none: `membership` is the path of
 * /proc/self/cgroup, and `root` of /sys/fs/cgroup. */
double zg_cgroup_cpus(const char *membership, const char *root);
double zg_cgroup_bytes(const char *membership, const char *root);

#endif
