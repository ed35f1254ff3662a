/* The tables of `micprof annotate`. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"
#include "host/profile/sources.h"

/* `subject` is a function's name, an address from 0x, or NULL for the dearest function. With
 * `sources`, rows of source text stand between the instructions. For an address, the profile
 * should have BREAKDOWN_CORE_LOCATION. */
struct table *annotation_build(const struct profile *profile, const char *subject,
                               struct sources *sources, GError **error);

static inline bool annotation_is_of_address(const char *subject)
{
    return subject && g_ascii_strncasecmp(subject, "0x", 2) == 0;
}
