/* What the calibration of a capture's machine adds to its profile. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

/* Says what the profile's misses cost, and which skid was calibrated. */
void calibrated_describe(const struct profile *profile, struct table *table);
