/* A sweep's result as a plot. */
#pragma once

#include "host/render/plot.h"
#include "host/stat/sweep.h"

/* The metrics that were named, or else the text's columns, against the first numeric parameter. */
struct plot *sweep_plot(const struct sweep *sweep);
