/* A sweep's result as tables. */
#pragma once

#include "host/base/table.h"
#include "host/stat/sweep.h"

/* For CSV and JSON: a row for each point and figure. */
struct table *sweep_table_of_data(const struct sweep *sweep);

/* For text: a row for each point. */
struct table *sweep_table_of_points(const struct sweep *sweep);

/* Whether the rows have that key already, so that no parameter may. */
bool sweep_table_has_key(const char *name);
