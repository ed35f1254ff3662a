/* Sums up the threads that were born before their counters could be opened. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "mic_agent/wire.h"

/* Start it zeroed. */
struct lateness {
    uint64_t opened, longest_ns;
    uint64_t gone, refused; /* threads that were never sampled */
    int refusal;
};

void lateness_add(struct lateness *lateness, const struct wire_late *thread);

/* Sentences, about sampling unless the run `only_counts`. */
GPtrArray *lateness_notices(const struct lateness *lateness, bool only_counts);
