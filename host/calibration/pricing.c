#include "host/calibration/pricing.h"

#include <math.h>

#include "host/base/text.h"

/* Which misses an event holds, so that a sum takes none twice. */
enum {
    L1_READS = 1 << 0,
    L1_WRITES = 1 << 1,
    L1_CODE = 1 << 2,
    MEMORY_READS = 1 << 3,
    MEMORY_WRITES = 1 << 4,
    MEMORY_CODE = 1 << 5,
    REMOTE_READS = 1 << 6,
    REMOTE_WRITES = 1 << 7,
    REMOTE_CODE = 1 << 8,
};

struct price {
    const char *event;
    enum timed timed;
    enum level level;
    unsigned holds;
};

/* A miss of L1 is priced as the trip to L2 alone: the fills account for the rest of the way. */
static const struct price card_prices[] = {
    {"L2_DATA_READ_MISS_MEM_FILL", TIMED_READ, LEVEL_MEMORY, MEMORY_READS},
    {"L2_DATA_READ_MISS_CACHE_FILL", TIMED_READ, LEVEL_REMOTE, REMOTE_READS},
    {"L2_DATA_WRITE_MISS_MEM_FILL", TIMED_WRITE, LEVEL_MEMORY, MEMORY_WRITES},
    {"L2_DATA_WRITE_MISS_CACHE_FILL", TIMED_WRITE, LEVEL_REMOTE, REMOTE_WRITES},
    {"L2_CODE_READ_MISS_MEM_FILL", TIMED_CODE, LEVEL_MEMORY, MEMORY_CODE},
    {"L2_CODE_READ_MISS_CACHE_FILL", TIMED_READ, LEVEL_REMOTE, REMOTE_CODE},
    {"L2_READ_MISS", TIMED_READ, LEVEL_MEMORY, MEMORY_READS | REMOTE_READS},
    {"DATA_READ_MISS", TIMED_READ, LEVEL_L2, L1_READS},
    {"DATA_WRITE_MISS", TIMED_WRITE, LEVEL_L2, L1_WRITES},
    {"DATA_READ_MISS_OR_WRITE_MISS", TIMED_READ, LEVEL_L2, L1_READS | L1_WRITES},
    {"CODE_CACHE_MISS", TIMED_CODE, LEVEL_L2, L1_CODE},
    {0},
};

static const struct price generic_prices[] = {
    {"cache-misses", TIMED_READ, LEVEL_MEMORY, MEMORY_READS | MEMORY_WRITES},
    {"LLC-load-misses", TIMED_READ, LEVEL_MEMORY, MEMORY_READS},
    {"LLC-store-misses", TIMED_WRITE, LEVEL_MEMORY, MEMORY_WRITES},
    {"L1-dcache-load-misses", TIMED_READ, LEVEL_L2, L1_READS},
    {"L1-dcache-store-misses", TIMED_WRITE, LEVEL_L2, L1_WRITES},
    {"L1-icache-load-misses", TIMED_CODE, LEVEL_L2, L1_CODE},
    {0},
};

static const struct price *price_of(const struct calibration *calibration, const char *event)
{
    event = calibration_name_of(calibration, event);
    if (calibration_is_event(calibration->fill_event, event))
        return &card_prices[0];
    for (const struct price *price = calibration->is_card ? card_prices : generic_prices;
         price->event; price++)
        if (calibration_is_event(price->event, event))
            return price;
    return NULL;
}

static gboolean names_event(void *known, G_GNUC_UNUSED void *phrase, void *event)
{
    return calibration_is_event(known, event);
}

bool pricing_warn_of(const struct calibration *calibration, const char *event, struct table *table)
{
    void *name = (void *)calibration_name_of(calibration, event);
    const char *miscount = g_hash_table_find(calibration->miscounts, names_event, name);
    const char *surprise = g_hash_table_find(calibration->surprises, names_event, name);
    if (miscount || surprise)
        table_remark(table, REMARK_WARNING, "On this machine, calibrate found that %s %s.%s", event,
                     miscount ?: surprise,
                     miscount && price_of(calibration, event) ? " So it is given no cost." : "");
    return !miscount;
}

struct range {
    double low_ns, high_ns;
};

/* Nothing brings one thread its lines faster than a stream does. */
static struct range range_of_one(const struct calibration *calibration, const struct price *price)
{
    double latency_ns = calibration->times[price->timed][price->level].ns;
    enum level streamed = price->level == LEVEL_REMOTE ? LEVEL_MEMORY : price->level;
    return (struct range){fmin(calibration->times[TIMED_STREAM][streamed].ns, latency_ns),
                          latency_ns};
}

static struct range capped(struct range range, double thread_ns)
{
    return (struct range){fmin(range.low_ns, thread_ns), fmin(range.high_ns, thread_ns)};
}

static char *word_range(struct range whole, double thread_ns)
{
    struct range range = capped(whole, thread_ns);
    return g_strdup_printf("%s to %s of the threads' %s (%s to %s)",
                           text_duration(range.low_ns).chars, text_duration(range.high_ns).chars,
                           text_duration(thread_ns).chars,
                           text_percent(range.low_ns / thread_ns).chars,
                           text_percent(range.high_ns / thread_ns).chars);
}

struct bill {
    struct range sum;
    unsigned held, items;
    bool has_overlap;
};

static void add_item(const struct calibration *calibration, struct counted counted,
                     double thread_ns, struct bill *bill, struct table *table)
{
    const struct price *price = price_of(calibration, counted.event);
    struct range one = price ? range_of_one(calibration, price) : (struct range){0};
    if (!price || one.high_ns <= 0)
        return;
    struct range all = {one.low_ns * counted.count, one.high_ns * counted.count};
    g_autofree char *range = word_range(all, thread_ns);
    table_remark(table, REMARK_FINDING,
                 "%s costs %s: %.3g ns each if they overlap, %.3g ns if not%s.", counted.event,
                 range, one.low_ns, one.high_ns, price->level == LEVEL_L2 ? ", as far as L2" : "");
    if (price->holds & bill->held) {
        bill->has_overlap = true;
        return;
    }
    bill->held |= price->holds;
    bill->items++;
    bill->sum.low_ns += all.low_ns;
    bill->sum.high_ns += all.high_ns;
}

void pricing_describe(const struct calibration *calibration, const struct counted *events,
                      size_t count, double thread_ns, struct table *table)
{
    if (calibration && calibration->problem)
        table_remark(table, REMARK_WARNING,
                     "This machine's calibration is not used: %s. `micprof calibrate` replaces it.",
                     calibration->problem);
    struct bill bill = {0};
    for (size_t i = 0; calibration && !calibration->problem && i < count; i++)
        if (pricing_warn_of(calibration, events[i].event, table) && events[i].count >= 0 &&
            thread_ns > 0)
            add_item(calibration, events[i], thread_ns, &bill, table);
    if (bill.items > 1) {
        g_autofree char *range = word_range(bill.sum, thread_ns);
        table_remark(table, REMARK_FINDING, "Together%s, these misses cost %s.",
                     bill.has_overlap ? ", with none taken twice" : "", range);
    }
    struct range sum = capped(bill.sum, thread_ns);
    table_fact(table, "miss_cost_low_ns",
               cell_integer(CELL_DURATION, (uint64_t)round(sum.low_ns), bill.items), false);
    table_fact(table, "miss_cost_high_ns",
               cell_integer(CELL_DURATION, (uint64_t)round(sum.high_ns), bill.items), false);
}
