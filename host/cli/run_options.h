/* The options that say what is measured and where, for record, stat and sweep. */
#pragma once

#include <argp.h>

#include "host/record/endpoint.h"
#include "host/record/progress.h"
#include "host/record/request.h"

struct run_options {
    struct endpoint endpoint;
    struct request request;
    struct id_set *cpus;
    char *events, *groups;
    bool wants_all_cpus, wants_offload;
    bool runs_nothing; /* set by the parent, to do without a command */
};

/* The events, the target, the scope and the command. Its input is a zeroed struct run_options,
 * which is settled by the time that the parent's parser ends. Parse with ARGP_IN_ORDER. */
extern const struct argp run_argp;
void run_options_clear(struct run_options *options);

/* Says so if a signal ended the command. */
void run_tell_signal(const struct progress *progress);

/* Prints the error, and gives the command's exit status or else micprof's own. If Ctrl-C ended the
 * command, it ends micprof too. */
int run_exit_status(const struct progress *progress, const GError *error);
