/* The evidence and the advice for gather and scatter sites, in words. */
#pragma once

#include "host/base/table.h"
#include "host/gathers/advice.h"
#include "host/profile/sources.h"

/* "strided 32 B", "random" and so on. */
struct figure gather_notes_pattern(const struct lane_figures *figures);

/* The line of its loop, or 0. */
unsigned gather_notes_loop_line(const struct gather_evidence *evidence);

/* A paragraph for each of the dearest sites. `all` holds struct gather_evidence, dearest first. */
void gather_notes_of_profile(const GArray *all, const struct profile *profile,
                             struct sources *sources, struct table *table);

/* How many of a binary's sites have a pattern, and the step for each pattern among them. */
void gather_notes_of_binary(const GArray *all, struct table *table);

/* The verdict on the top sites, as findings of a report. */
void gather_notes_verdicts(const struct profile *profile, const struct blame *blame,
                           const struct costs *sites, struct table *table);
