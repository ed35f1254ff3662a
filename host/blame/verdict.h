/* From the instructions that samples landed on to those that caused them. */
#pragma once

#include "host/blame/fit.h"

struct evidence {
    const struct landing *landings; /* each on an instruction of its own, by address */
    uint32_t landing_count;
    enum event_cause cause;
    const struct skid *skid; /* NULL if it is not known */
    const struct heat *heat; /* NULL if nothing says how often code runs */
};

struct cause_share {
    struct point cause; /* with no code: unresolved */
    float fraction;
    float rate; /* of the cause, as tracing took it to be */
};

/* A smaller part of a landing's samples goes to its other causes. */
#define LEAST_FRACTION 1e-3

/* Draws are fits to other samples that the run could have given. The rivals, after them, are fits
 * under the chosen skid and then under those that do about as well. */
enum { DRAWS = 2 * LANES, RIVALS = LANES };

/* The kept samples that a cause would have had, had things been a little different. */
struct doubt {
    struct point cause;
    float samples[DRAWS + RIVALS];
};

struct verdict {
    struct skid skid;
    unsigned rival_count;  /* the chosen skid included; 0 if nothing was fitted */
    GArray *shares;        /* struct cause_share; those of a landing add up to 1 */
    uint32_t *first_share; /* for each landing, and one past the last */
    GArray *doubts;        /* struct doubt */
};

/* Fits rates and skid, where few instructions can be a cause. Deterministic. */
struct verdict *verdict_by_fitting(const struct evidence *evidence);

/* Steps back by the known skid, choosing at each join by how often the code runs. It needs both. */
struct verdict *verdict_by_stepping(const struct evidence *evidence);

/* With no shares yet. */
struct verdict *verdict_new(uint32_t landing_count, uint32_t share_room);
void verdict_free(struct verdict *verdict);
DEFINE_AUTO(verdict)
