/* What a freestanding workload needs around its loop: options, memory and messages. */
#pragma once

#include "mic_agent/text.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

/* Each program defines it, for its messages. */
extern const char program_name[];

struct number_option {
    const char *name; /* with its dashes; NULL ends a list */
    uint64_t least, most;
    uint64_t *value;
};

/* Takes `--name N` and `--name=N`, where N may end in K, M or G. Exits on --help or a mistake. */
void program_parse(char **words, const struct number_option *options, const char *help);

/* Writes a line in which each # stands for the next of `numbers`, and each @ for `text`. */
void program_say(int fd, const char *pattern, const char *text, const uint64_t *numbers);

#define NUMBERS(...) ((const uint64_t[]){__VA_ARGS__})

/* Says so on standard error, and ends every thread. */
_Noreturn void program_fail(int status, const char *pattern, const char *text,
                            const uint64_t *numbers);

/* Zeroed and aligned to a page. Exits if there is none. */
void *program_allocate(size_t size);
