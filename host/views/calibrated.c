#include "host/views/calibrated.h"

#include "host/calibration/pricing.h"

/* The time for which the event could have counted, on all CPUs together. A filter leaves at most
 * its part of the run on each thread or CPU that is left. */
static double thread_time_ns(const struct profile *profile)
{
    const struct capture *capture = profile->capture;
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < profile->seats.count; i++) {
        const struct seat *seat = numbering_value(&profile->seats, i);
        g_hash_table_add(threads, GINT_TO_POINTER(seat->tid));
        g_hash_table_add(cpus, GINT_TO_POINTER(seat->cpu));
    }
    double span_ns = (double)(profile->bins.until_ns - profile->bins.from_ns);
    double most_ns = span_ns * MIN(g_hash_table_size(threads), g_hash_table_size(cpus));
    double counted_ns = (double)capture->events[profile->event_index].total.possible_ns;
    return counted_ns > 0 ? MIN(counted_ns, most_ns) : most_ns;
}

void calibrated_describe(const struct profile *profile, struct table *table)
{
    bool has_skid = profile->known_skid == &profile->calibrated_skid;
    g_autofree char *skid = has_skid ? skid_describe(profile->known_skid) : NULL;
    table_fact(table, "skid_is_calibrated", cell_flag(has_skid), false);
    if (has_skid)
        table_remark(table, REMARK_HEADING, "Samples land %s (calibrated).", skid);
    struct counted counted = {profile->event->name, (double)profile->total.events};
    pricing_describe(profile->calibration, &counted, profile->event->source == SOURCE_PMU,
                     thread_time_ns(profile), table);
}
