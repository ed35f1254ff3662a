/* The result of `micprof calibrate`. */
#pragma once

#include "host/base/table.h"
#include "host/calibrate/calibrate.h"

/* `stored_path` is NULL if the profile was not stored. */
struct table *summary_build(const struct measurements *measurements, const char *stored_path);
