/* What the harnesses share. They run micprof's own commands, on files that exist only in memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A program from the folder `programs`, beside which the fuzzer runs. micprof can map it too, as
 * /NAME. It lasts. */
GBytes *harness_program(const char *name);

/* Runs a command, given as micprof's arguments. `input`, which may be NULL, is the file "input". */
void harness_run(const char *line, GBytes *input);

/* Runs the reading command that `choice` picks on "input". Those that take two inputs get it twice,
 * or with `earlier` that and the input. */
void harness_read(uint8_t choice, GBytes *input, GBytes *earlier, const char *options);
