/* Adds up the agent's readings, for each thread and CPU. */
#pragma once

#include "host/stat/agenda.h"
#include "host/topology/topology.h"
#include "mic_agent/wire.h"

enum grain { PER_RUN, PER_THREAD, PER_CPU, PER_CORE };

struct slot_sum {
    uint64_t value, enabled_ns, running_ns;
};

/* All readings of a thread, a CPU, a core or the whole run. */
struct unit_sum {
    int64_t id; /* WIRE_NONE where it is not known, and for the run */

    /* For each slot, and then for each run the time that there was to count in. */
    struct slot_sum *sums;

    /* For each slot: what is left of its value when each core counts only its busiest CPU. */
    double *core_shares;
};

struct ledger {
    const struct agenda *agenda;
    const struct topology *topology;
    const struct id_set *cpus; /* those that are counted on; NULL for all */
    unsigned runs_read;        /* the slots of later runs were not counted; at first, all */
    bool has_family; /* readings with no thread hold all threads', and what those missed */
    size_t width;    /* of a row of sums */
    GHashTable *buckets;
    GHashTable *first_cpus; /* of threads, plus 1 */
};

/* Borrows all. */
struct ledger *ledger_new(const struct agenda *agenda, const struct topology *topology,
                          const struct id_set *cpus);
void ledger_free(struct ledger *ledger);
DEFINE_AUTO(ledger)

/* The reading's event is a slot, or WIRE_NONE for time. False for an unknown slot or CPU, and past
 * the limit on pairs of a thread and a CPU. */
bool ledger_add(struct ledger *ledger, unsigned run, const struct wire_total *reading);

/* That limit in words, once the ledger has reached it; or NULL. */
const char *ledger_excess(const struct ledger *ledger);
void ledger_clear(struct ledger *ledger);

/* struct unit_sum, by rising id. Every CPU or core has one, even if nothing ran there. */
GPtrArray *ledger_units(const struct ledger *ledger, enum grain by);
