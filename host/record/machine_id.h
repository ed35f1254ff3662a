/* Tells one target from every other, so that what is known of it is applied to no other. */
#pragma once

#include "host/record/target.h"
#include "host/topology/topology.h"

/* Never 0. It changes with the name, the processor, the CPUs that are online and the caches. */
uint64_t machine_id_of(struct target *target, const struct topology *topology);
