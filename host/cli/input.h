/* What a reading command is to read, and which of its samples. */
#pragma once

#include <argp.h>

#include "host/cli/input_files.h"
#include "host/profile/profile.h"
#include "host/profile/sources.h"

struct input {
    const char *path; /* the first; NULL for the default */
    bool takes_many;
    GPtrArray *paths; /* all of them, if it does */
    const char *binary;
    struct query query;
    struct id_set *tids, *cpus;
    struct skid skid;
    GStrvBuilder *source_folders;

    /* Set by input_load */
    struct capture *capture;
    struct profile *profile;
    struct sources *sources;
};

/* The input's name, and the options that say how to read it, into a struct input. */
extern const struct argp input_argp;

static inline const char *input_path(const struct input *input)
{
    return input->path ?: DEFAULT_CAPTURE;
}

bool input_load(struct input *input, GError **error);
void input_clear(struct input *input);
