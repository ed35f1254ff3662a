/* Whether the threads had equal work. */
#pragma once

#include "host/analysis/profile.h"
#include "host/base/table.h"

/* Adds the finding, and its figures as facts. */
void balance_describe(const struct profile *profile, struct table *table);
