/* Whether the threads, and the ranks, had equal work. */
#pragma once

#include "host/analysis/team.h"
#include "host/base/table.h"

/* Adds the findings, and their figures as facts. */
void balance_describe(const struct profile *profile, struct table *table);
void balance_describe_team(const struct profile *profile, const struct team *team,
                           struct table *table);
