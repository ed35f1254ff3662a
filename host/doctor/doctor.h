/* Checks whether a target can be profiled, and says what to do where it cannot. */
#pragma once

#include "host/doctor/checks.h"
#include "host/record/endpoint.h"

/* Adds to `checks`. A fault is a result; this fails only when a signal cuts it short. */
bool doctor_examine(struct checks *checks, const struct endpoint *endpoint, GError **error);
