#pragma once

#include <stdint.h>

struct tally {
    uint64_t samples, events;
};

static inline void tally_add(struct tally *sum, struct tally more)
{
    sum->samples += more.samples;
    sum->events += more.events;
}

static inline struct tally tally_less(struct tally whole, struct tally part)
{
    return (struct tally){whole.samples - part.samples, whole.events - part.events};
}
