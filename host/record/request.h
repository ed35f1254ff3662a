/* What the user asked to have recorded. */
#pragma once

#include "host/base/id_set.h"
#include "host/record/rank.h"
#include "mic_agent/wire.h"

struct request {
    const char *events, *group; /* both NULL for the default */
    GPtrArray *chosen;          /* struct event, in place of those two; or NULL */
    uint64_t period, frequency; /* both 0 for each event's default */
    uint32_t ring_pages;        /* a power of two, or 0 to size them from the rate */
    bool reads_indices;
    enum wire_scope scope;
    int32_t pid;
    const struct id_set *cpus; /* NULL for all */
    char *const *command;      /* NULL for none */
    char **variables;          /* NAME=VALUE, for the command; may be NULL */
    char **copies;             /* local files for a remote target; may be NULL */
    const char *folder;        /* where the command starts, or NULL */
    uint64_t stack_size;       /* its limit, or 0 */
    const struct rank *rank;   /* NULL for none */
};
