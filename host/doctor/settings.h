/* The checks that only read a target's settings, and run nothing there. */
#pragma once

#include "host/doctor/checks.h"
#include "host/record/target.h"
#include "host/topology/topology.h"

/* What the trials need to know of a target. */
struct survey {
    struct processor processor;
    struct topology *topology;
    bool takes_k1om;
    bool may_count_kernel, may_count_cpus;
};

/* `survey` comes with its topology, and gets the rest. */
void settings_check(struct checks *checks, struct target *target, struct survey *survey);
