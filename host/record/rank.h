/* This process's place in an MPI or Slurm job, and the names of the ranks' captures. */
#pragma once

#include "host/capture/run.h"

struct rank {
    int32_t number; /* WIRE_NONE outside a job */
    uint32_t count; /* 0 where the launcher does not say */
    uint64_t job;   /* the same in all ranks of a job; 0 where the launcher gives it no name */
};

/* From the launcher's variables in an environment, such as g_get_environ's. */
struct rank rank_find(char **environment);

/* `rank` may be NULL. */
void rank_note(const struct rank *rank, struct run *run);

static inline bool rank_has_company(struct rank rank)
{
    return rank.number != WIRE_NONE && rank.count != 1;
}

/* Replaces %r, %h and %%. `host` may be an ssh destination. A name without %r gets the rank, and
 * the host if it lacks that too, before its extension: always if it `is_default`, and otherwise
 * where ranks would overwrite each other. Free with g_free. */
char *rank_path(struct rank rank, const char *host, const char *pattern, bool is_default);

/* The files that ranks wrote in place of a plain path, sorted by name. PATH.old gives those
 * that they moved aside. */
GPtrArray *rank_files(const char *path);
