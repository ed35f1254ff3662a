#include "mic_agent/model/sampler.h"

static const struct model_probe *probe_at(const struct strand *strand, unsigned probe)
{
    return &strand->machine->settings.probes[probe];
}

static bool samples_instructions(const struct model_probe *probe)
{
    return probe->period && probe->count == COUNT_INSTRUCTIONS_EXECUTED;
}

/* Threads start at evenly spread points of the period, by the golden ratio. Otherwise hundreds of
 * them, with less than a period each, would have no samples at all. */
static uint64_t head_start(unsigned index, uint64_t period)
{
    return (uint64_t)((unsigned __int128)(index * 0x9e3779b97f4a7c15) * period >> 64);
}

void sampler_start(struct strand *strand)
{
    strand->random = strand->index;
    strand->alarm = UINT64_MAX;
    for (unsigned i = 0; i < strand->machine->settings.probe_count; i++) {
        const struct model_probe *probe = probe_at(strand, i);
        strand->due[i] = probe->period - head_start(strand->index, probe->period);
        if (samples_instructions(probe))
            strand->alarm = 0;
        else if (probe->period)
            strand->watched |= 1U << i;
    }
}

/* A linear congruential generator, with Knuth's MMIX constants. */
static unsigned draw_skid(struct strand *strand)
{
    const struct model_settings *settings = &strand->machine->settings;
    strand->random = strand->random * 6364136223846793005 + 1442695040888963407;
    uint64_t choices = settings->longest_skid - settings->shortest_skid + 1;
    return settings->shortest_skid + (unsigned)((strand->random >> 32) * choices >> 32);
}

/* `begun` counts the segment's instructions up to the cause. */
static void take(struct strand *strand, unsigned probe, const struct segment *segment,
                 unsigned begun, uint64_t cause)
{
    strand->due[probe] += probe_at(strand, probe)->period;
    unsigned skid = probe_at(strand, probe)->skids ? draw_skid(strand) : 0;
    if (begun + skid <= segment->instruction_count) {
        strand->machine->on_sample(strand, probe,
                                   skid ? segment_instructions(segment)[begun + skid - 1] : cause);
    } else {
        strand->drifts[begun + skid - segment->instruction_count - 1][probe]++;
        strand->drifting++;
        strand->last_cause = cause;
    }
}

void sampler_fire(struct strand *strand, const struct segment *segment, const struct step *step)
{
    for (uint32_t left = strand->watched; left; left &= left - 1) {
        unsigned probe = (unsigned)__builtin_ctz(left);
        while (strand->counts[probe_at(strand, probe)->count] >= strand->due[probe])
            take(strand, probe, segment, step->begun, step->instruction);
    }
}

void sampler_fire_instructions(struct strand *strand, const struct segment *segment)
{
    uint64_t count = strand->counts[COUNT_INSTRUCTIONS_EXECUTED];
    strand->alarm = UINT64_MAX;
    for (unsigned probe = 0; probe < strand->machine->settings.probe_count; probe++) {
        if (!samples_instructions(probe_at(strand, probe)))
            continue;
        while (count >= strand->due[probe]) {
            unsigned begun = segment->instruction_count - (unsigned)(count - strand->due[probe]);
            take(strand, probe, segment, begun, segment_instructions(segment)[begun - 1]);
        }
        if (strand->due[probe] < strand->alarm)
            strand->alarm = strand->due[probe];
    }
}

/* Lands the samples that have one instruction to go, and brings the others one nearer. */
static void land_on(struct strand *strand, uint64_t address)
{
    const struct model_settings *settings = &strand->machine->settings;
    for (unsigned probe = 0; probe < settings->probe_count; probe++) {
        for (unsigned left = strand->drifts[0][probe]; left; left--, strand->drifting--)
            strand->machine->on_sample(strand, probe, address);
        for (unsigned distance = 1; distance < settings->longest_skid; distance++)
            strand->drifts[distance - 1][probe] = strand->drifts[distance][probe];
        strand->drifts[settings->longest_skid - 1][probe] = 0;
    }
}

void sampler_land(struct strand *strand, const struct segment *segment)
{
    for (unsigned i = 0; i < segment->instruction_count && strand->drifting; i++)
        land_on(strand, segment_instructions(segment)[i]);
}

void sampler_stop(struct strand *strand)
{
    while (strand->drifting)
        land_on(strand, strand->last_cause);
}
