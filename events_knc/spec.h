/* One item of an event list, taken apart: [PMU::]NAME[:ATTRIBUTE...][:MODIFIERS]. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SPEC_LENGTH_LIMIT = 255 };

struct spec {
    const char *text; /* the item as typed; borrowed */
    char pmu[SPEC_LENGTH_LIMIT + 1];
    char name[SPEC_LENGTH_LIMIT + 1];
    /* Unit masks and settings for libpfm4, respelled alike however typed: ".L3_MISS:c=1" */
    char attributes[SPEC_LENGTH_LIMIT + 1];
    bool user, kernel;  /* which of :u and :k were given */
    unsigned precision; /* how many times :p was */
};

bool spec_parse(struct spec *spec, const char *text, GError **error);

/* Whether the name is perf's rNNNN, and then its code. */
bool spec_is_raw(const struct spec *spec, uint64_t *config);

/* For events that take no unit mask or setting. */
bool spec_check_plain(const struct spec *spec, GError **error);

/* Appends the modifiers that were given, as in ":ukp". */
char *spec_name_with_modifiers(const struct spec *spec, const char *name);
