#include "host/stat/ledger.h"

#include "host/base/order.h"

enum { BUCKET_LIMIT = 1 << 22 };

struct bucket {
    union {
        int64_t key;
        struct {
            int32_t tid, cpu;
        };
    };
    struct slot_sum sums[];
};

static guint hash_bucket(const void *key)
{
    const struct bucket *bucket = key;
    return (guint)bucket->tid * WIRE_CPU_LIMIT + (guint)bucket->cpu;
}

struct ledger *ledger_new(const struct agenda *agenda, const struct topology *topology,
                          const struct id_set *cpus)
{
    struct ledger *ledger = g_new(struct ledger, 1);
    *ledger = (struct ledger){agenda,
                              topology,
                              cpus,
                              agenda_run_count(agenda),
                              false,
                              agenda->slots->len + agenda_run_count(agenda),
                              g_hash_table_new_full(hash_bucket, g_int64_equal, g_free, NULL),
                              g_hash_table_new(NULL, NULL)};
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    if (!ledger)
        return;
    g_hash_table_unref(ledger->buckets);
    g_hash_table_unref(ledger->first_cpus);
    g_free(ledger);
}

void ledger_clear(struct ledger *ledger)
{
    g_hash_table_remove_all(ledger->buckets);
}

static void add_sum(struct slot_sum *sum, struct slot_sum more)
{
    sum->value += more.value;
    sum->enabled_ns += more.enabled_ns;
    sum->running_ns += more.running_ns;
}

const char *ledger_excess(const struct ledger *ledger)
{
    bool is_full = g_hash_table_size(ledger->buckets) == BUCKET_LIMIT;
    return is_full ? "over 4,194,304 pairs of a thread and a CPU" : NULL;
}

bool ledger_add(struct ledger *ledger, unsigned run, const struct wire_total *reading)
{
    int slot_count = (int)ledger->agenda->slots->len;
    if (reading->event < WIRE_NONE || reading->event >= slot_count ||
        (reading->cpu != WIRE_NONE && !topology_cpu(ledger->topology, reading->cpu)))
        return false;
    struct bucket key = {.tid = reading->tid, .cpu = reading->cpu};
    struct bucket *bucket = g_hash_table_lookup(ledger->buckets, &key);
    if (!bucket) {
        if (ledger_excess(ledger))
            return false;
        bucket = g_malloc0(sizeof *bucket + ledger->width * sizeof *bucket->sums);
        bucket->key = key.key;
        g_hash_table_add(ledger->buckets, bucket);
    }
    if (key.cpu != WIRE_NONE &&
        !g_hash_table_contains(ledger->first_cpus, GINT_TO_POINTER(key.tid)))
        g_hash_table_insert(ledger->first_cpus, GINT_TO_POINTER(key.tid),
                            GINT_TO_POINTER(key.cpu + 1));
    add_sum(&bucket->sums[reading->event == WIRE_NONE ? slot_count + (int)run : reading->event],
            (struct slot_sum){reading->value, reading->enabled_ns, reading->running_ns});
    return true;
}

/* A thread is read before it is first seen on a CPU. NULL if it never was. */
static const struct cpu *cpu_of(const struct ledger *ledger, const struct bucket *bucket)
{
    int first =
        GPOINTER_TO_INT(g_hash_table_lookup(ledger->first_cpus, GINT_TO_POINTER(bucket->tid))) - 1;
    return topology_cpu(ledger->topology, bucket->cpu == WIRE_NONE ? first : bucket->cpu);
}

static int64_t id_of_cpu(const struct cpu *cpu, enum grain by)
{
    return !cpu || by == PER_RUN ? WIRE_NONE : by == PER_CPU ? (int64_t)cpu->number : cpu->core;
}

static void unit_free(struct unit_sum *unit)
{
    g_free(unit->sums);
    g_free(unit->core_shares);
    g_free(unit);
}

static struct unit_sum *unit_of(const struct ledger *ledger, GHashTable *units, int64_t id)
{
    struct unit_sum *unit = g_hash_table_lookup(units, &id);
    if (!unit) {
        unit = g_new(struct unit_sum, 1);
        *unit = (struct unit_sum){id, g_new0(struct slot_sum, ledger->width),
                                  g_new(double, ledger->width)};
        for (size_t i = 0; i < ledger->width; i++)
            unit->core_shares[i] = 1;
        g_hash_table_insert(units, &unit->id, unit);
    }
    return unit;
}

/* The sum that holds the time in which that one could have counted. */
static size_t clock_of(const struct ledger *ledger, size_t index)
{
    const struct agenda *agenda = ledger->agenda;
    return index < agenda->slots->len ? agenda->slots->len + agenda_run_of(agenda, index) : index;
}

/* CPUs are compared by their scaled counts, since one may have had more of a turn than another. */
static double in_full(const struct ledger *ledger, struct slot_sum sum)
{
    bool is_part =
        agenda_takes_turns(ledger->agenda) && sum.running_ns && sum.enabled_ns > sum.running_ns;
    return (double)sum.value * (is_part ? (double)sum.enabled_ns / (double)sum.running_ns : 1);
}

static void share_among_cores(const struct ledger *ledger, GHashTable *units, enum grain by,
                              unsigned slot)
{
    const struct topology *topology = ledger->topology;
    const struct cpu *cpus = (const struct cpu *)topology->cpus->data;
    g_autofree struct slot_sum *of_cpu = g_new0(struct slot_sum, topology->cpus->len);
    size_t clock = clock_of(ledger, slot);
    double nowhere = 0, most_nowhere = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, ledger->buckets);
    for (struct bucket *bucket; g_hash_table_iter_next(&iterator, (void **)&bucket, NULL);) {
        const struct cpu *cpu = cpu_of(ledger, bucket);
        struct slot_sum sum = bucket->sums[slot];
        sum.enabled_ns = bucket->sums[clock].running_ns;
        if (cpu) {
            add_sum(&of_cpu[cpu - cpus], sum);
        } else {
            nowhere += in_full(ledger, sum);
            most_nowhere = MAX(most_nowhere, in_full(ledger, sum));
        }
    }

    g_autofree double *most = g_new0(double, topology->core_count);
    g_autofree double *all = g_new0(double, topology->core_count);
    for (guint i = 0; i < topology->cpus->len; i++) {
        unsigned core = cpus[i].core;
        most[core] = MAX(most[core], in_full(ledger, of_cpu[i]));
        all[core] += in_full(ledger, of_cpu[i]);
    }
    /* Threads that were seen on no CPU may all have shared a core. */
    double kept = most_nowhere, total = nowhere;
    for (unsigned core = 0; core < topology->core_count; core++) {
        if (by == PER_CORE && all[core] > 0)
            unit_of(ledger, units, core)->core_shares[slot] = most[core] / all[core];
        kept += by == PER_RUN ? most[core] : 0;
        total += by == PER_RUN ? all[core] : 0;
    }
    if (total > 0)
        unit_of(ledger, units, WIRE_NONE)->core_shares[slot] = kept / total;
}

static uint64_t excess(uint64_t whole, uint64_t part)
{
    return whole - MIN(whole, part);
}

/* What happened before the threads had counters of their own belongs to no thread or CPU. */
static void add_remainder(const struct ledger *ledger, GHashTable *units,
                          const struct slot_sum *family, const struct slot_sum *of_threads)
{
    for (size_t i = 0; i < ledger->width; i++) {
        size_t clock = clock_of(ledger, i);
        struct slot_sum missed = {excess(family[i].value, of_threads[i].value),
                                  excess(family[clock].running_ns, of_threads[clock].running_ns),
                                  excess(family[i].running_ns, of_threads[i].running_ns)};
        if (missed.enabled_ns || (missed.value && !of_threads[i].running_ns))
            add_sum(&unit_of(ledger, units, WIRE_NONE)->sums[i], missed);
    }
}

static void add_buckets(const struct ledger *ledger, GHashTable *units, enum grain by)
{
    const struct bucket *family = NULL;
    g_autofree struct slot_sum *of_threads = g_new0(struct slot_sum, ledger->width);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, ledger->buckets);
    for (struct bucket *bucket; g_hash_table_iter_next(&iterator, (void **)&bucket, NULL);) {
        if (ledger->has_family && bucket->tid == WIRE_NONE) {
            family = bucket;
            continue;
        }
        int64_t id = by == PER_THREAD ? bucket->tid : id_of_cpu(cpu_of(ledger, bucket), by);
        struct unit_sum *unit = unit_of(ledger, units, id);
        for (size_t i = 0; i < ledger->width; i++) {
            add_sum(&unit->sums[i], bucket->sums[i]);
            add_sum(&of_threads[i], bucket->sums[i]);
        }
    }
    if (family)
        add_remainder(ledger, units, family->sums, of_threads);
}

static int compare_units(const void *left, const void *right)
{
    const struct unit_sum *a = *(void *const *)left, *b = *(void *const *)right;
    return ORDER((uint64_t)a->id, (uint64_t)b->id);
}

GPtrArray *ledger_units(const struct ledger *ledger, enum grain by)
{
    g_autoptr(GHashTable) units = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; by != PER_THREAD && i < ledger->topology->cpus->len; i++) {
        const struct cpu *cpu = &g_array_index(ledger->topology->cpus, struct cpu, i);
        if (id_set_has(ledger->cpus, cpu->number))
            unit_of(ledger, units, id_of_cpu(cpu, by));
    }
    add_buckets(ledger, units, by);
    for (guint slot = 0; (by == PER_RUN || by == PER_CORE) && slot < ledger->agenda->slots->len;
         slot++)
        if (agenda_event(ledger->agenda, slot)->scope == SCOPE_CORE)
            share_among_cores(ledger, units, by, slot);

    GPtrArray *sorted = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, units);
    for (void *unit; g_hash_table_iter_next(&iterator, NULL, &unit);)
        g_ptr_array_add(sorted, unit);
    g_ptr_array_sort(sorted, compare_units);
    return sorted;
}
