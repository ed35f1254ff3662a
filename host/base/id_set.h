/* A set of CPUs or threads, written as "0,4-7". */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/cleanup.h"

struct id_set;

/* NULL if the text is no such list. */
struct id_set *id_set_parse(const char *text);
void id_set_free(struct id_set *set);
DEFINE_AUTO(id_set)

/* A NULL set holds everything. */
bool id_set_has(const struct id_set *set, int64_t id);

/* The first member that `is_known` refuses, or -1. */
int64_t id_set_first_unknown(const struct id_set *set, bool (*is_known)(const void *, int64_t),
                             const void *context);
