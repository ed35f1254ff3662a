/* Measures a target with loops whose answers are known. */
#pragma once

#include "host/calibrate/counts.h"
#include "host/calibrate/skids.h"

struct measurements {
    struct rig *rig;
    struct calibration *calibration;
    GArray *curve;  /* struct curve_point; NULL on the model */
    GArray *counts; /* struct count_check; NULL without a PMU */
    bool has_skids;
    struct skid_check skids[LONE_COUNT];
};

/* `begins` is told of each stage, such as "timing the loops". */
struct measurements *calibrate_measure(const struct endpoint *endpoint,
                                       void (*begins)(const char *stage), GError **error);
void measurements_free(struct measurements *measurements);
DEFINE_AUTO(measurements)
