/* The signals that are meant for the command. While they are held, none of them ends micprof. */
#pragma once

#include <signal.h>

#include "host/base/cleanup.h"

struct signals {
    int fd; /* readable when one has come */
    sigset_t inherited_mask;
};

struct signals *signals_hold(void);

/* Forgets those that are pending. */
void signals_free(struct signals *signals);
DEFINE_AUTO(signals)

/* The next one that has come, or 0. */
int signals_next(const struct signals *signals);

/* In a child that must outlast Ctrl-C, whatever handlers it sets. */
void signals_shield_child(void);
