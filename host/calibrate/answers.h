/* What each loop of kernels/card/calibrate must make an event count. */
#pragma once

#include "host/calibration/calibration.h"

/* Stands for the processor's default event. */
#define ANSWER_FILL_EVENT "fill"

struct answer {
    const char *event; /* NULL ends a list */
    double per_step;
    bool is_aside;    /* the loop is not what the event is for, but is said to count too */
    const char *plus; /* an event that shares the count with it, or NULL */
};

struct question {
    const char *loop; /* NULL ends a list */
    enum level level;
    unsigned lines;       /* of a gather; else 0 */
    const char *accesses; /* what the loop does, as in "it counts ..." */
    const struct answer *answers;
};

/* In KNC's events, or in perf's generic ones. */
const struct question *answers_for(bool is_card);
