/* Runs the known-answer loops of kernels/card/calibrate on a target. */
#pragma once

#include "host/calibration/calibration.h"
#include "host/stat/stat.h"

struct rig {
    const struct endpoint *endpoint;
    struct processor processor; /* a card's, for the model */
    bool is_model, takes_k1om;
    struct run *run;
    uint32_t cpu;
    int32_t other_cpu; /* on another core, or WIRE_NONE */
};

/* Also tries that the loops run there. */
struct rig *rig_open(const struct endpoint *endpoint, GError **error);
void rig_free(struct rig *rig);
DEFINE_AUTO(rig)

/* A power of two that the level holds, and no nearer one; 0 if the target lacks the level. */
uint64_t rig_footprint(const struct rig *rig, const char *loop, enum level level);

/* Names the loop as the program takes it, or gives NULL if the target lacks the level. `lines` is
 * a gather's, or 0. Free with g_free. */
char *rig_word(const struct rig *rig, const char *loop, enum level level, unsigned lines);

/* The loop needs instructions, or the event a counter, that the target lacks. */
#define RIG_UNAVAILABLE g_quark_from_static_string("micprof-unavailable")

/* Both run the program with these arguments, and fail unless it ends well. */

/* Counts the events, which must fit together, exactly. `printed` may be NULL. */
struct stat_result *rig_count(const struct rig *rig, const char *arguments, const char *events,
                              char **printed, GError **error);
struct capture *rig_sample(const struct rig *rig, const char *arguments, const char *event,
                           uint64_t period, GError **error);
