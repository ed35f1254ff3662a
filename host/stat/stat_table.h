/* A count's result as tables. */
#pragma once

#include "host/base/table.h"
#include "host/stat/stat.h"

/* For CSV and JSON: a row for each unit and figure. */
struct table *stat_table_of_data(const struct stat_result *result);

/* For text: the totals, with their readings. */
struct table *stat_table_of_totals(const struct stat_result *result);

/* For text: a row for each unit, in columns that keep their width from interval to interval. */
struct table *stat_table_of_units(const struct stat_result *result);

/* The metrics of every processor, with their formulas. */
struct table *stat_table_of_metrics(void);
