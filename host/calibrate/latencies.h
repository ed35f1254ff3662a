/* Times the loops. */
#pragma once

#include "host/calibrate/curve.h"
#include "host/calibrate/rig.h"

/* Fills in the calibration's times. Returns the curve, as an array of struct curve_point. */
GArray *latencies_measure(const struct rig *rig, struct calibration *calibration, GError **error);

/* The footprint at which that was timed. */
uint64_t latencies_footprint(const struct rig *rig, enum timed timed, enum level level);
