/* The user's stored profiles, one for each machine. docs/calibrate.md has the format. */
#pragma once

#include "host/calibration/calibration.h"

/* Free both with g_free. */
char *store_path(uint64_t machine_id);
char *store_format(const struct calibration *calibration);

/* The text is not trusted, and must be of that machine. The message reads well after a path. */
struct calibration *store_parse(const char *text, size_t size, uint64_t machine_id, GError **error);

/* Replaces the machine's profile in one step. */
bool store_save(const struct calibration *calibration, GError **error);

/* NULL if the machine has no profile, or its id is 0. One that cannot be used has a `problem`. */
struct calibration *store_find(uint64_t machine_id);
