/* Sums up the threads that were born before their counters could be opened. */
#pragma once

#include "host/capture/writer.h"

/* Start it zeroed. */
struct lateness {
    uint64_t opened, longest_ns;
    uint64_t gone, refused; /* threads that were never sampled */
    int refusal;
};

void lateness_add(struct lateness *lateness, const struct wire_late *thread);
void lateness_write(const struct lateness *lateness, struct writer *writer);
