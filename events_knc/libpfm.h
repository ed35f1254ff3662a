/* libpfm4's event tables, whichever processor this machine has. `pmu` is libpfm4's name for a
 * table, such as "knc" or "skl". The first call must not race with a reader of the environment. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct libpfm_event {
    uint64_t config, config1;
    bool precise;
    const char *description;      /* static */
    const char *mask_description; /* static; of the first unit mask named, or NULL */
};

/* `attributes` are unit masks and settings, each after a '.' or a ':'. Gives false with no error if
 * the table has no such event, and with one if the attributes do not fit it. */
bool libpfm_encode(const char *pmu, const char *name, const char *attributes,
                   struct libpfm_event *event, GError **error);

/* Adds a new string for each EVENT.MASK of the table, or EVENT where it has no unit mask. */
void libpfm_add_names(const char *pmu, GPtrArray *names);
