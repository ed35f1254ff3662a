/* The options of a command that runs micprof's own workloads on a target. */
#pragma once

#include "host/cli/results.h"
#include "host/cli/target_options.h"

struct examination {
    struct results results;
    struct endpoint endpoint;
    const char *model_refusal; /* NULL if it takes --on model */
};

/* `help` is argp's `doc`. Exits on a mistake. */
void examination_parse(int argc, char **argv, const char *help, struct examination *options);
