/* The doctor's result: one row for each check. */
#pragma once

#include "host/base/table.h"

enum check_status {
    CHECK_OK,
    CHECK_NOTE,    /* a fact that is neither good nor bad */
    CHECK_SKIPPED, /* it could not be tried */
    CHECK_WARNING, /* recording works, but not all of it or not as well */
    CHECK_FAULT,   /* recording does not work, or would mislead */
    CHECK_STATUS_COUNT
};

struct checks {
    struct table *table;
    unsigned counts[CHECK_STATUS_COUNT];
};

void checks_begin(struct checks *checks);

/* `remedy` may be NULL only where the status is OK or NOTE. Neither text ends in a full stop. */
void checks_add(struct checks *checks, const char *name, enum check_status status,
                const char *remedy, const char *finding, ...) G_GNUC_PRINTF(5, 6);

/* Sums up the checks of that target. */
void checks_end(struct checks *checks, const char *target);

#define SEND_RESULT "Please send this result to micprof's maintainers"
