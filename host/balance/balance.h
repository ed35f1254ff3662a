/* Whether the threads, and the ranks, had equal work. */
#pragma once

#include "host/balance/team.h"
#include "host/base/table.h"

/* The busiest thread over the mean, where the team is imbalanced beyond doubt; else NAN. */
double balance_imbalance(const struct profile *profile, const struct team *team);

/* Adds the findings, and their figures as facts. */
void balance_describe(const struct profile *profile, struct table *table);
void balance_describe_team(const struct profile *profile, const struct team *team,
                           struct table *table);
