/* The other events of a profile's capture, for a result that holds them all. */
#pragma once

#include "host/profile/profile.h"

/* Whether there can be a profile of the event. That includes the profile's own. */
bool siblings_include(const struct profile *profile, unsigned event);

/* With the same filters. NULL for the profile's own event. */
struct profile *siblings_load(const struct profile *profile, unsigned event);
