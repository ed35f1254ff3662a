#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/stat.h>

/* When a file last changed, on the scale of a run's `started_us`. */
static inline uint64_t import_time_us(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}
