/* What `micprof calibrate` found out about one machine. */
#pragma once

#include <stdint.h>

#include "host/base/cleanup.h"
#include "host/blame/skid.h"

/* Where an access finds its line. The caches come first, as in a topology. */
enum level { LEVEL_L1, LEVEL_L2, LEVEL_L3, LEVEL_REMOTE, LEVEL_MEMORY, LEVEL_COUNT };

enum timed {
    TIMED_READ,   /* each waits for the one before */
    TIMED_WRITE,  /* likewise */
    TIMED_STORES, /* to scattered lines, and free to overlap */
    TIMED_STREAM, /* reads of lines in order, which overlap as well as any can */
    TIMED_CODE,   /* a jump to another line of code */
    TIMED_GATHER_1,
    TIMED_GATHER_2,
    TIMED_GATHER_4,
    TIMED_GATHER_8,
    TIMED_GATHER_16,
    TIMED_COUNT
};

enum lone { LONE_LOAD, LONE_GATHER, LONE_PREFETCH, LONE_COUNT };

/* Stored profiles hold these names: never change one. */
extern const char *const level_names[LEVEL_COUNT], *const timed_names[TIMED_COUNT],
                                                       *const lone_names[LONE_COUNT];

struct timing {
    double ns, spread_ns; /* both 0 if it was not measured */
};

struct calibration {
    uint64_t machine_id;
    char *host;
    int64_t measured_seconds; /* since the epoch */
    bool is_card;
    char *fill_event; /* the machine's default event, if it has a PMU; or NULL */
    struct timing times[TIMED_COUNT][LEVEL_COUNT];
    struct skid skids[LONE_COUNT]; /* of the fill event; all zero where it was not measured */

    /* By an event's name, the rest of a sentence about it, such as "counts double". */
    GHashTable *miscounts; /* its figures are wrong */
    GHashTable *surprises; /* it takes in or leaves out a kind of access */

    /* Why the machine's stored profile cannot be used; then all else is empty. Or NULL. */
    char *problem;
};

struct calibration *calibration_new(void);
void calibration_free(struct calibration *calibration);
DEFINE_AUTO(calibration)

bool calibration_has_skid(const struct calibration *calibration, enum lone lone);

/* The one skid that blame is to assume for an event: the mean of those that were measured. False
 * unless it is the fill event, and both the load's and the gather's are known. */
bool calibration_skid_of(const struct calibration *calibration, const char *event,
                         struct skid *skid);

/* The name that the profile has for an event: on a card, its own for a generic one or a code. */
const char *calibration_name_of(const struct calibration *calibration, const char *event);

/* Whether the two name one event, whatever their case and their modes. */
bool calibration_is_event(const char *known, const char *event);
