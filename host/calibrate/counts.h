/* Checks each event's count against what the loops must produce. */
#pragma once

#include "host/calibrate/answers.h"
#include "host/calibrate/rig.h"

enum { NO_COUNTER = -1 };

struct count_check {
    const struct question *question;
    const struct answer *answer;
    const char *event;
    int counter;                 /* on a card; else NO_COUNTER */
    double steps, counted;       /* NAN if it could not be counted */
    const char *verdict;         /* "right", "counts double"... */
    bool is_wrong, is_of_a_kind; /* the latter if it errs by taking in or leaving out the loop */
};

/* Returns an array of struct count_check, and notes the wrong ones in the calibration. Needs the
 * calibration's fill event, which the checks borrow. */
GArray *counts_check(const struct rig *rig, struct calibration *calibration, GError **error);

/* The verdict's whole phrase. Free with g_free. */
char *counts_phrase(const struct count_check *check);

/* What a card's counter does to every event, such as "counts double"; NULL if they differ. */
const char *counts_fault_of_counter(const GArray *checks, int counter);
