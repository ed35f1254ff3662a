/* The libraries in which threads with nothing to do spin, known by their names. */
#pragma once

#include "host/capture/capture.h"

/* In an OpenMP or MPI library; and in the latter. Both accept NULL. */
bool waiting_is_likely(const struct capture_image *image);
bool waiting_is_mpi(const struct capture_image *image);

/* waiting_is_likely by an image's number. `known` remembers a bool for each that was asked about.
 */
bool waiting_in_image(struct numbering *known, const struct capture *capture, uint32_t number);
