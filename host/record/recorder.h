/* Writes the agent's stream into a capture. */
#pragma once

#include "host/record/follow.h"
#include "host/record/origins.h"
#include "host/record/plan.h"

struct recorder;

/* Borrows all. */
struct recorder *recorder_new(struct target *target, const struct run *run, const struct plan *plan,
                              struct origins *origins, int fd);

/* Writes what is still pending. A recording that has not finished stays marked as incomplete. */
void recorder_free(struct recorder *recorder);
DEFINE_AUTO(recorder)

struct listener recorder_listener(struct recorder *recorder);
