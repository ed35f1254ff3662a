/* Data that lies in a cache line with code. Only there can a code fetch and a data read meet, which
 * is what a promoted miss is taken to need. */
#pragma once

#include "host/base/table.h"
#include "host/profile/costs.h"

/* Looks at what the dearer functions refer to by a fixed address. */
void shared_lines_describe(const struct profile *profile, const struct costs *sites,
                           struct table *table);
