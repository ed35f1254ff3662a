/* The lock that lets one thread run at a time, in place of Valgrind's own. Whoever lets go of it,
 * or finds it free, calls turns_dispatch, which ends in one of the last three functions. */
#pragma once

#include "mic_agent/model/valgrind/core.h"

/* A thread that sleeps until it is given the baton. */
struct waiter {
    int tid; /* the kernel's */
    uint32_t is_chosen;
    bool is_asleep, is_held;
    struct waiter *next;
};

/* One that has asked for the baton since the last call, or NULL. */
struct waiter *baton_take_arrival(void);

/* Sleeps until there is an arrival. False if none came in time. */
bool baton_await_arrival(void);

void baton_pass(struct waiter *waiter);

/* For a thread that has let go, and is about to ask again. */
void baton_keep(int tid);

/* Leaves it free, unless there has been an arrival. */
bool baton_drop(void);
