/* Compression lets a few bytes of a crafted capture name millions of threads or cells, each of
 * which a report would keep in memory. Those of a real run take room in its capture. */
#pragma once

#include "host/profile/profile.h"

/* Fails, with the limit, if the profile holds more than its capture's size can account for. */
bool crowding_check(const struct profile *profile, GError **error);
