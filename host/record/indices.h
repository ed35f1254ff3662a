/* `record --indices`: has the agent read the index vectors of the hot gathers and scatters, and
 * writes what they show into the capture. */
#pragma once

#include "host/capture/assembler.h"
#include "host/record/session.h"

struct indices_tally {
    uint64_t vectors;
    unsigned sites;
    char notice[200]; /* of hot sites that were not read, as in the capture; or empty */
};

struct indices;

/* Borrows all. indices_check must have passed. */
struct indices *indices_new(struct session *session, const struct run *run, struct writer *writer);
void indices_free(struct indices *indices);

void indices_add_image(struct indices *indices, uint32_t image, GBytes *binary);

/* Whether a sample is of the time that a burst took, and so is to be dropped. */
bool indices_caused(const struct indices *indices, const struct raw_sample *sample);
void indices_sample(struct indices *indices, const struct raw_sample *sample, uint64_t location);

/* Takes a WIRE_BURST, which precedes the samples of its time. False if it makes no sense. */
bool indices_receive(struct indices *indices, struct cursor body);

/* Follows each round: writes the bursts that have come, and asks for the next ones. */
void indices_advance(struct indices *indices, uint64_t elapsed_ns);

/* Writes the last bursts. */
struct indices_tally indices_finish(struct indices *indices);
