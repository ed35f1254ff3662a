/* Where threads run on the modelled card. */
#pragma once

#include "mic_agent/model/settings.h"

/* Seats are hardware threads in the order of their cores: seat / MODEL_CORE_THREADS is the core. */

/* The seat of thread `index`, from 0, among `threads`. A full card is filled again. */
static inline unsigned placement_seat(const struct model_settings *settings, unsigned index,
                                      unsigned threads)
{
    unsigned cores = settings->cores, seats = cores * MODEL_CORE_THREADS;
    index %= seats;
    if (settings->placement == PLACEMENT_SCATTER)
        return index % cores * MODEL_CORE_THREADS + index / cores;
    if (settings->placement == PLACEMENT_COMPACT || threads >= seats)
        return index;

    /* Neighbours share a core, and the first cores take one thread more than the others. */
    unsigned share = threads / cores, fuller = threads % cores, on_fuller = fuller * (share + 1);
    if (index < on_fuller)
        return index / (share + 1) * MODEL_CORE_THREADS + index % (share + 1);
    index -= on_fuller;
    return (fuller + index / share) * MODEL_CORE_THREADS + index % share;
}

/* The card boots on the first thread of its last core, which so becomes CPU 0. */
static inline unsigned placement_cpu(unsigned cores, unsigned seat)
{
    unsigned boot_seat = (cores - 1) * MODEL_CORE_THREADS;
    return seat < boot_seat ? seat + 1 : seat == boot_seat ? 0 : seat;
}

static inline unsigned placement_core(unsigned cores, unsigned cpu)
{
    return cpu ? (cpu - 1) / MODEL_CORE_THREADS : cores - 1;
}
