/* Adds up the final readings of the agent's counters, for each event and CPU. */
#pragma once

#include "host/capture/writer.h"

struct totals;

/* `sharers` is as in struct plan. */
struct totals *totals_new(const struct run *run, unsigned sharers);
void totals_free(struct totals *totals);

/* False for an unknown event or CPU. */
bool totals_add(struct totals *totals, const struct wire_total *reading);

void totals_write(const struct totals *totals, struct writer *writer);
