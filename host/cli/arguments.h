/* The values of options. A wrong one ends the program with a message about usage. */
#pragma once

#include <argp.h>

#include "host/base/id_set.h"

/* Keys of options that have no letter. */
enum {
    OPTION_BINARY = 0x100,
    OPTION_BY,
    OPTION_FAIL_IF,
    OPTION_FORMAT,
    OPTION_GROUP,
    OPTION_PMU,
    OPTION_SKID,
    OPTION_SOURCE_DIR,
    OPTION_TID,
    OPTION_TIME,
    OPTION_TOP,
    OPTION_OWN, /* from here on, each parser numbers its own */
};

uint64_t argument_number(const struct argp_state *state, const char *option, const char *text,
                         uint64_t least, uint64_t most);

/* Bytes, perhaps with K, M or G after them: 64M, 2 GiB. */
uint64_t argument_size(const struct argp_state *state, const char *option, const char *text);

/* The index of `text` among the names, which end with NULL. */
unsigned argument_choice(const struct argp_state *state, const char *option, const char *text,
                         const char *const *names);

/* Replaces *set. */
void argument_id_set(const struct argp_state *state, const char *option, const char *text,
                     struct id_set **set);
