/* One item of an event list, taken apart: [PMU::]NAME[:ATTRIBUTE...][:MODIFIERS]. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { REQUEST_LENGTH_LIMIT = 255 };

struct request {
    const char *text; /* the item as typed; borrowed */
    char pmu[REQUEST_LENGTH_LIMIT + 1];
    char name[REQUEST_LENGTH_LIMIT + 1];
    /* Unit masks and settings for libpfm4, respelled alike however typed: ".L3_MISS:c=1" */
    char attributes[REQUEST_LENGTH_LIMIT + 1];
    bool user, kernel;  /* which of :u and :k were given */
    unsigned precision; /* how many times :p was */
};

bool request_parse(struct request *request, const char *text, GError **error);

/* Whether the name is perf's rNNNN, and then its code. */
bool request_is_raw(const struct request *request, uint64_t *config);

/* For events that take no unit mask or setting. */
bool request_check_plain(const struct request *request, GError **error);

/* Appends the modifiers that were given, as in ":ukp". */
char *request_name_with_modifiers(const struct request *request, const char *name);
