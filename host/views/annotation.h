/* The tables of `micprof annotate`. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"
#include "host/profile/sources.h"

/* `subject` is a function's name, an address from 0x, or NULL for the dearest function. With
 * `sources`, rows of source text stand between the instructions. The profile should have
 * BREAKDOWN_CPU_LOCATION. */
struct table *annotation_build(const struct profile *profile, const char *subject,
                               struct sources *sources, GError **error);
