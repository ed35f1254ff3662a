/* Finds the files that a perf.data sampled, on this machine. */
#pragma once

#include "host/import/perf_capture.h"

/* Opens each of `images`, or notes why it cannot be. `binary`, unless NULL, is tried first; it is
 * an error if it is none of them. The run's `started_us` must be set. */
bool perf_images_open(struct capture *capture, const GArray *images, const char *binary,
                      GError **error);
