/* A target's CPUs, cores and caches. */
#pragma once

#include "host/record/target.h"
#include "host/topology/topology.h"

struct topology *target_topology(struct target *target, GError **error);
