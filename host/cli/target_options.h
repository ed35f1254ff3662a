/* The options that say where the agent runs, and how the command is launched. */
#pragma once

#include <argp.h>

#include "host/record/endpoint.h"
#include "host/record/request.h"

/* --on, --rsh and --agent. Its input is a zeroed struct endpoint. */
extern const struct argp endpoint_argp;
void endpoint_clear(struct endpoint *endpoint);

/* --env, --cwd, --copy and --stack. Its input is a struct request. */
extern const struct argp launch_argp;
void launch_options_clear(struct request *request);
