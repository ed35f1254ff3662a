/* The pass over a capture's samples that fills a profile. */
#pragma once

#include "host/profile/profile.h"

/* Adds the blocks that the profile has not seen yet, by its query, breakdown and bins. */
void profile_scan(struct profile *profile);
