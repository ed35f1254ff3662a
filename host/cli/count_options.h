/* What stat and sweep share. */
#pragma once

#include "host/cli/results.h"
#include "host/cli/run_options.h"
#include "host/stat/stat.h"

struct count_options {
    struct run_options run;
    struct results results;
    GPtrArray *metrics; /* ends with NULL; or NULL */
    bool repeats;
    char *path; /* -o, with the rank in it */
};

/* RUN, --metric, --runs, --format and -o. Its input is a zeroed struct count_options. */
extern const struct argp count_argp;
void count_options_clear(struct count_options *options);

/* It borrows the options. */
struct stat_job count_options_job(const struct count_options *options);

/* Checks where the results go, before anything runs. If CSV or JSON is to go to standard output,
 * the command's own output goes to standard error from now on. */
bool count_options_prepare(struct count_options *options, GError **error);
