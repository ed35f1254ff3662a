/* The cores and caches of the machine that a perf.data was recorded on. */
#pragma once

#include "host/import/perf_file.h"
#include "host/topology/topology.h"

/* Fills an empty topology. It stays empty where the file has none. */
bool perf_topology_read(const struct perf_file *file, struct topology *topology, GError **error);
