/* Starts the agent on another machine, through one call of ssh. Only BusyBox is needed there. */
#pragma once

#include "host/record/channel.h"
#include "host/record/endpoint.h"

/* The domain of an error that says that no shell answered. */
#define REMOTE_UNREACHABLE g_quark_from_static_string("micprof-unreachable")

/* `machine` gets what `uname -m` says. `scratch` gets an unused path on the target where programs
 * may run, or NULL if there is none. */
struct channel *remote_connect(const struct endpoint *endpoint, const struct signals *signals,
                               char **machine, char **scratch, GError **error);
