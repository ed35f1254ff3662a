#include "host/balance/serial.h"

#include <math.h>

#include "host/profile/loads.h"
#include "host/profile/spots.h"

struct function_use {
    struct tally by_main;    /* what the filters keep */
    uint64_t main_samples;   /* in the whole run, as is the next */
    uint64_t worker_samples; /* of threads that are no process's main one */
};

/* Single addresses would not do: too many in a shared loop get one thread's samples only. */
static struct function_use *use_of(const struct profile *profile, uint32_t location_number,
                                   struct numbering *uses)
{
    struct spot spot = spot_of_location(profile->capture, profile->locations.keys[location_number]);
    return numbering_at(uses, spot.function ? (uintptr_t)spot.function : (uintptr_t)spot.file);
}

static bool is_waiting(const struct profile *profile, uint32_t location_number)
{
    return ((const struct location_tally *)numbering_value(&profile->locations, location_number))
        ->is_waiting;
}

/* For each location, the working samples of all but the main threads. Free with g_free. */
static uint64_t *count_workers(const struct profile *profile)
{
    uint64_t *samples = g_new0(uint64_t, profile->locations.count + 1);
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const struct location_tally *tally = numbering_value(&profile->locations, i);
        samples[i] = tally->is_waiting ? 0 : tally->whole.samples;
    }
    for (uint32_t i = 0; i < profile->main_cells.count; i++) {
        const struct location_tally *cell = numbering_value(&profile->main_cells, i);
        uint32_t location = (uint32_t)profile->main_cells.keys[i];
        samples[location] -= is_waiting(profile, location) ? 0 : cell->whole.samples;
    }
    return samples;
}

static bool others_worked(const struct profile *profile, int32_t pid, const GArray *threads,
                          const uint64_t *worker_samples)
{
    uint64_t by_main = 0, by_others = 0;
    for (guint i = 0; i < threads->len; i++) {
        const struct load *thread = &g_array_index(threads, struct load, i);
        *(thread->id == pid ? &by_main : &by_others) += thread->working.samples;
    }
    /* A filter on the serial part hides them. */
    for (uint32_t i = 0; profile->is_filtered && i < profile->locations.count; i++)
        by_others += worker_samples[i];
    return by_main && !loads_is_negligible(by_others, by_main);
}

struct tally serial_work(const struct profile *profile, int32_t pid, const GArray *threads)
{
    struct tally serial = {0};
    g_autofree uint64_t *worker_samples = count_workers(profile);
    if (!others_worked(profile, pid, threads, worker_samples))
        return serial;

    struct numbering uses;
    numbering_init(&uses, sizeof(struct function_use));
    for (uint32_t i = 0; i < profile->locations.count; i++)
        if (worker_samples[i])
            use_of(profile, i, &uses)->worker_samples += worker_samples[i];
    for (uint32_t i = 0; i < profile->main_cells.count; i++) {
        uint64_t key = profile->main_cells.keys[i];
        if ((int32_t)(key >> 32) != pid || is_waiting(profile, (uint32_t)key))
            continue;
        const struct location_tally *cell = numbering_value(&profile->main_cells, i);
        struct function_use *use = use_of(profile, (uint32_t)key, &uses);
        tally_add(&use->by_main, cell->kept);
        use->main_samples += cell->whole.samples;
    }

    /* Fewer samples than this may all fall to one of several equal threads by chance. */
    const double chance = 0.05;
    double fewest = profile->event->period == 1 ? 1 : -log(chance) / log(MAX(threads->len, 2));
    for (uint32_t i = 0; i < uses.count; i++) {
        const struct function_use *use = numbering_value(&uses, i);
        if (!use->worker_samples && (double)use->main_samples >= fewest)
            tally_add(&serial, use->by_main);
    }
    numbering_clear(&uses);
    return serial;
}
