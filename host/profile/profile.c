#include "host/profile/profile.h"

#include <inttypes.h>

#include "host/base/error.h"
#include "host/base/rounding.h"
#include "host/base/text.h"
#include "host/calibration/store.h"
#include "host/capture/merge.h"
#include "host/profile/crowding.h"
#include "host/profile/profile_scan.h"

double profile_running_share(const struct capture *capture, uint32_t event)
{
    const double whole_enough = 0.99; /* the kernel's two clocks never agree exactly */
    const struct event_total *total = &capture->events[event].total;
    if (!capture->events[event].has_total && capture->run->events[event].turns)
        return 1.0 / capture->run->events[event].turns;
    if (capture->run->events[event].source != SOURCE_PMU || !total->possible_ns)
        return 1;
    double share = (double)total->running_ns / (double)total->possible_ns;
    return share < whole_enough ? share : 1;
}

bool profile_may_hold_promotions(const struct profile *profile)
{
    const struct run *run = profile->capture->run;
    if (profile->event->source == SOURCE_MODEL)
        return false;
    return run_find_event(run, "L2_DATA_READ_MISS_MEM_FILL") == (int)profile->event_index ||
           run_find_event(run, "L2_DATA_READ_MISS_CACHE_FILL") == (int)profile->event_index;
}

static bool choose_event(struct profile *profile, const char *name, GError **error)
{
    const struct run *run = profile->capture->run;
    int index = name ? run_find_event(run, name) : 0;
    if (index >= 0 && run->events[index].sampled) {
        profile->event_index = index;
        profile->event = &run->events[index];
        return true;
    }
    g_autofree char *sampled = run_list_sampled(run);
    return error_usage(error, "%s was %s; there are samples of: %s", name ?: run->events[0].name,
                       index < 0 ? "not recorded" : "only counted", sampled);
}

/* Other tools' data may lack what a filter or a view needs. */
static bool check_imported(const struct capture *capture, const struct query *query, GError **error)
{
    bool is_table = capture->kind == CAPTURE_TABLE;
    if (capture->lacks_times &&
        (query->from_ns || query->until_ns || query->breakdown == BREAKDOWN_TIME))
        return error_usage(error, "%s needs times, and %s",
                           query->breakdown == BREAKDOWN_TIME ? "--by time" : "--time",
                           is_table ? "a table has none"
                                    : "perf recorded none: use `perf record --timestamp`");
    if (capture->lacks_cpus && query->cpus)
        return error_usage(error, "-C needs CPUs, and %s",
                           is_table ? "a table has none"
                                    : "perf recorded none: use `perf record --sample-cpu`");
    return !is_table || !query->tids ||
           error_usage(error, "--tid needs threads, and a table has none");
}

static bool is_on_some_host(const void *capture, int64_t cpu)
{
    for (unsigned member = 0; member < merge_member_count(capture); member++)
        if (topology_cpu(merge_member(capture, member)->run->topology, cpu))
            return true;
    return false;
}

static bool check_filters(const struct capture *capture, const struct query *query, GError **error)
{
    if (!check_imported(capture, query, error))
        return false;
    int64_t cpu = id_set_first_unknown(query->cpus, is_on_some_host, capture);
    if (cpu >= 0 && capture->run->topology->cpus->len)
        return error_usage(error, "-C names CPU %" PRId64 ", which the recorded machine lacks",
                           cpu);
    if (query->from_ns && query->from_ns >= capture->duration_ns)
        return error_usage(error, "--time starts after the run, which %s %s",
                           capture->is_growing ? "so far has samples for" : "took",
                           text_duration((double)capture->duration_ns).chars);
    return true;
}

/* A round width, and one that holds a few of a timer's samples, lest the bins beat with it. */
struct time_bins profile_bins(const struct profile *profile, unsigned most)
{
    const struct query *query = &profile->query;
    uint64_t until_ns = MIN(query->until_ns ?: UINT64_MAX, profile->capture->duration_ns);
    uint64_t span_ns = MAX(until_ns - query->from_ns, 1);
    uint64_t least_ns = (span_ns - 1) / MAX(most, 1) + 1;
    const struct capture *capture = profile->capture;
    for (unsigned i = 0; profile->event->source == SOURCE_TIMER && i < merge_member_count(capture);
         i++) {
        uint32_t event = merge_member_event(capture, i, profile->event_index);
        least_ns = MAX(least_ns, 4 * merge_member(capture, i)->run->events[event].period);
    }
    uint64_t width_ns = rounding_step(MAX(least_ns, TICK_NS));
    return (struct time_bins){query->from_ns, until_ns, width_ns, (span_ns - 1) / width_ns + 1};
}

/* A merge has a calibration only if all of it was recorded on one machine. */
static void find_calibration(struct profile *profile)
{
    const struct capture *capture = profile->capture;
    uint64_t machine_id = merge_member(capture, 0)->run->machine_id;
    for (unsigned member = 1; member < merge_member_count(capture); member++)
        if (merge_member(capture, member)->run->machine_id != machine_id)
            return;
    profile->calibration = store_find(machine_id);
    if (profile->calibration && !profile->known_skid && !profile->query.fits_skid &&
        profile->event->precision == PRECISION_SKID &&
        calibration_skid_of(profile->calibration, profile->event->name, &profile->calibrated_skid))
        profile->known_skid = &profile->calibrated_skid;
}

struct profile *profile_load(struct capture *capture, const struct query *query, GError **error)
{
    AUTO(profile) *profile = g_new0(struct profile, 1);
    profile->capture = capture;
    profile->query = *query;
    profile->known_skid = query->known_skid;
    if (!choose_event(profile, query->event, error) || !check_filters(capture, query, error))
        return NULL;
    profile->is_filtered = query->from_ns || query->until_ns || query->tids || query->cpus;
    if (query->known_skid && profile->event->cause == CAUSE_ANY && skid_stalls(query->known_skid)) {
        error_usage(error, "--skid reader is for events of loads, and %s is none",
                    profile->event->name);
        return NULL;
    }
    find_calibration(profile);
    profile->breakdown = query->breakdown;
    if (query->breakdown == BREAKDOWN_CORE_LOCATION &&
        (!profile_may_hold_promotions(profile) ||
         run_find_event(capture->run, PROMOTING_EVENT) < 0))
        profile->breakdown = BREAKDOWN_NONE;
    profile->omits_cpus = capture->run->omits_cpus || query->cpus;
    numbering_init(&profile->main_cells, sizeof(struct location_tally));
    numbering_init(&profile->locations, sizeof(struct location_tally));
    numbering_init(&profile->seats, sizeof(struct seat));
    numbering_init(&profile->cells, sizeof(uint64_t));
    profile->member_wholes = g_new0(struct tally, merge_member_count(capture));
    profile_catch_up(profile);
    return crowding_check(profile, error) ? g_steal_pointer(&profile) : NULL;
}

void profile_catch_up(struct profile *profile)
{
    profile->bins = profile_bins(profile, profile->query.most_time_bins);
    profile_scan(profile);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    numbering_clear(&profile->locations);
    numbering_clear(&profile->seats);
    numbering_clear(&profile->main_cells);
    numbering_clear(&profile->cells);
    g_free(profile->member_wholes);
    calibration_free(profile->calibration);
    g_free(profile);
}
