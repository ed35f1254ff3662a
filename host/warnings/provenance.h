/* What a profile's figures are, and how far they can be trusted. Every view carries this. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

/* Adds the facts of the contract, the headings, and the warnings. */
void provenance_describe(const struct profile *profile, struct table *table);

/* "timer", "a model, not a measurement" and so on. */
const char *provenance_source_phrase(enum event_source source);

/* An event's counter total, scaled if it shared a counter. False if it never ran or is not known.
 * `cpu` indexes the topology's CPUs; NO_ID gives the whole machine. With the run's
 * `counts_others` it is only a ceiling on the program's count. */
bool provenance_count(const struct capture *capture, uint32_t event, int cpu, uint64_t *count);

/* The event, its source and its total; and the same with the samples. Free with g_free. */
char *provenance_event_total(const struct profile *profile);
char *provenance_event_heading(const struct profile *profile);
