/* Reads the agent's packed samples: the other half of mic_agent/pack.c. */
#pragma once

#include "host/capture/assembler.h"
#include "mic_agent/packing.h"

/* The state that lasts from one message to the next. Start it zeroed. */
struct unpacker {
    uint64_t addresses[PACKING_SLOTS];
    uint64_t last_address;
    unsigned last_slot;
    const char *excess; /* for the message, once one has been refused for a limit */
};

/* Visits each sample of a WIRE_SAMPLES message. False if the bytes make no sense. */
bool unpack_samples(struct unpacker *unpacker, struct cursor body, const struct run *run,
                    void (*visit)(const struct raw_sample *, void *), void *context);
