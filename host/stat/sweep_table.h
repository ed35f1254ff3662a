/* A sweep's result as tables and as a plot. */
#pragma once

#include "host/base/table.h"
#include "host/render/plot.h"
#include "host/stat/sweep.h"

/* For CSV and JSON: a row for each point and figure. */
struct table *sweep_table_of_data(const struct sweep *sweep);

/* For text: a row for each point. */
struct table *sweep_table_of_points(const struct sweep *sweep);

/* Whether the rows have that key already, so that no parameter may. */
bool sweep_table_has_key(const char *name);

/* The metrics that were named, or else the text's columns, against the first numeric parameter. */
struct plot *sweep_plot(const struct sweep *sweep);
