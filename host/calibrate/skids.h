/* Measures where the fill event's samples land after a lone load, gather and prefetch. */
#pragma once

#include "host/calibrate/rig.h"

struct skid_check {
    uint64_t samples;    /* within the loop */
    double beyond_share; /* of those, the part further off than a skid can say */
    char lack[256];      /* why there is no skid, or empty */
};

/* Fills in the calibration's skids, and one check for each. */
bool skids_measure(const struct rig *rig, struct calibration *calibration,
                   struct skid_check checks[LONE_COUNT], GError **error);
