/* The system calls, in two families. Errors are -errno. */
#pragma once

#include <errno.h>
#include <limits.h>

#include "tests/card_kernel/card.h"

struct call {
    long number, a, b, c, d, e, f;
};

/* What a family answers to a call that is not one of its own. */
#define CALL_UNKNOWN LONG_MIN

long calls_on_files(struct call call);
long calls_on_process(struct call call);

/* Hands the call to the real kernel. */
long calls_pass_on(struct call call);

/* Fails unless all the flags are among those that Linux 2.6.38 knows. */
void calls_check_flags(struct call call, long flags, long known);
