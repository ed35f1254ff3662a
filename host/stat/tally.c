#include "host/stat/tally.h"

#include "host/base/order.h"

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

struct tally *tally_new(const struct agenda *agenda, const struct topology *topology,
                        const struct id_set *cpus)
{
    struct tally *tally = g_new(struct tally, 1);
    *tally = (struct tally){agenda,
                            topology,
                            cpus,
                            agenda_run_count(agenda),
                            agenda->slots->len + agenda_run_count(agenda),
                            g_hash_table_new_full(hash_bucket, g_int64_equal, g_free, NULL),
                            g_hash_table_new(NULL, NULL)};
    return tally;
}

void tally_free(struct tally *tally)
{
    if (!tally)
        return;
    g_hash_table_unref(tally->buckets);
    g_hash_table_unref(tally->first_cpus);
    g_free(tally);
}

void tally_clear(struct tally *tally)
{
    g_hash_table_remove_all(tally->buckets);
}

static void add_sum(struct slot_sum *sum, struct slot_sum more)
{
    sum->value += more.value;
    sum->enabled_ns += more.enabled_ns;
    sum->running_ns += more.running_ns;
}

bool tally_add(struct tally *tally, unsigned run, const struct wire_total *reading)
{
    int slot_count = (int)tally->agenda->slots->len;
    if (reading->event < WIRE_NONE || reading->event >= slot_count ||
        (reading->cpu != WIRE_NONE && !topology_cpu(tally->topology, reading->cpu)))
        return false;
    struct bucket key = {.tid = reading->tid, .cpu = reading->cpu};
    struct bucket *bucket = g_hash_table_lookup(tally->buckets, &key);
    if (!bucket) {
        bucket = g_malloc0(sizeof *bucket + tally->width * sizeof *bucket->sums);
        bucket->key = key.key;
        g_hash_table_add(tally->buckets, bucket);
    }
    if (key.cpu != WIRE_NONE && !g_hash_table_contains(tally->first_cpus, GINT_TO_POINTER(key.tid)))
        g_hash_table_insert(tally->first_cpus, GINT_TO_POINTER(key.tid),
                            GINT_TO_POINTER(key.cpu + 1));
    add_sum(&bucket->sums[reading->event == WIRE_NONE ? slot_count + (int)run : reading->event],
            (struct slot_sum){reading->value, reading->enabled_ns, reading->running_ns});
    return true;
}

/* A thread is read before it is first seen on a CPU. NULL if it never was. */
static const struct cpu *cpu_of(const struct tally *tally, const struct bucket *bucket)
{
    int first =
        GPOINTER_TO_INT(g_hash_table_lookup(tally->first_cpus, GINT_TO_POINTER(bucket->tid))) - 1;
    return topology_cpu(tally->topology, bucket->cpu == WIRE_NONE ? first : bucket->cpu);
}

static int64_t id_of_cpu(const struct cpu *cpu, enum breakdown by)
{
    return !cpu || by == BY_RUN ? WIRE_NONE : by == BY_CPU ? (int64_t)cpu->number : cpu->core;
}

static void unit_free(struct unit_sum *unit)
{
    g_free(unit->sums);
    g_free(unit->core_shares);
    g_free(unit);
}

static struct unit_sum *unit_of(const struct tally *tally, GHashTable *units, int64_t id)
{
    struct unit_sum *unit = g_hash_table_lookup(units, &id);
    if (!unit) {
        unit = g_new(struct unit_sum, 1);
        *unit = (struct unit_sum){id, g_new0(struct slot_sum, tally->width),
                                  g_new(double, tally->width)};
        for (size_t i = 0; i < tally->width; i++)
            unit->core_shares[i] = 1;
        g_hash_table_insert(units, &unit->id, unit);
    }
    return unit;
}

static void share_among_cores(const struct tally *tally, GHashTable *units, enum breakdown by,
                              unsigned slot)
{
    const struct topology *topology = tally->topology;
    const struct cpu *cpus = (const struct cpu *)topology->cpus->data;
    g_autofree double *of_cpu = g_new0(double, topology->cpus->len);
    double nowhere = 0, most_nowhere = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tally->buckets);
    for (struct bucket *bucket; g_hash_table_iter_next(&iterator, (void **)&bucket, NULL);) {
        const struct cpu *cpu = cpu_of(tally, bucket);
        double value = (double)bucket->sums[slot].value;
        *(cpu ? &of_cpu[cpu - cpus] : &nowhere) += value;
        most_nowhere = cpu ? most_nowhere : MAX(most_nowhere, value);
    }

    g_autofree double *most = g_new0(double, topology->core_count);
    g_autofree double *all = g_new0(double, topology->core_count);
    for (guint i = 0; i < topology->cpus->len; i++) {
        unsigned core = cpus[i].core;
        most[core] = MAX(most[core], of_cpu[i]);
        all[core] += of_cpu[i];
    }
    /* Threads that were seen on no CPU may all have shared a core. */
    double kept = most_nowhere, total = nowhere;
    for (unsigned core = 0; core < topology->core_count; core++) {
        if (by == BY_CORE && all[core] > 0)
            unit_of(tally, units, core)->core_shares[slot] = most[core] / all[core];
        kept += by == BY_RUN ? most[core] : 0;
        total += by == BY_RUN ? all[core] : 0;
    }
    if (total > 0)
        unit_of(tally, units, WIRE_NONE)->core_shares[slot] = kept / total;
}

static int compare_units(const void *left, const void *right)
{
    const struct unit_sum *a = *(void *const *)left, *b = *(void *const *)right;
    return ORDER((uint64_t)a->id, (uint64_t)b->id);
}

GPtrArray *tally_units(const struct tally *tally, enum breakdown by)
{
    g_autoptr(GHashTable) units = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; by != BY_THREAD && i < tally->topology->cpus->len; i++) {
        const struct cpu *cpu = &g_array_index(tally->topology->cpus, struct cpu, i);
        if (id_set_has(tally->cpus, cpu->number))
            unit_of(tally, units, id_of_cpu(cpu, by));
    }

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tally->buckets);
    for (struct bucket *bucket; g_hash_table_iter_next(&iterator, (void **)&bucket, NULL);) {
        int64_t id = by == BY_THREAD ? bucket->tid : id_of_cpu(cpu_of(tally, bucket), by);
        struct unit_sum *unit = unit_of(tally, units, id);
        for (size_t i = 0; i < tally->width; i++)
            add_sum(&unit->sums[i], bucket->sums[i]);
    }
    for (guint slot = 0; (by == BY_RUN || by == BY_CORE) && slot < tally->agenda->slots->len;
         slot++)
        if (agenda_event(tally->agenda, slot)->scope == SCOPE_CORE)
            share_among_cores(tally, units, by, slot);

    GPtrArray *sorted = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    g_hash_table_iter_init(&iterator, units);
    for (void *unit; g_hash_table_iter_next(&iterator, NULL, &unit);)
        g_ptr_array_add(sorted, unit);
    g_ptr_array_sort(sorted, compare_units);
    return sorted;
}
