/* --fail-if: a condition over a table's columns and facts that sets the exit status. */
#pragma once

#include "host/cli/results.h"

struct gate {
    GPtrArray *formulas; /* NULL for none */
};

/* --fail-if, into a struct gate. */
extern const struct argp gate_argp;

void gate_clear(struct gate *gate);

/* A usage error if a formula compares `key` with a text that is none of `words`, which end with
 * NULL. Such a gate would pass for ever. */
bool gate_check_words(const struct gate *gate, const char *key, const char *const *words,
                      GError **error);

/* As results_write, but first tests each row of `whole`, which is `shown` unless that is cut to
 * its top rows. A wrong formula is a usage error, and nothing is written. Rows for which one holds
 * are listed on standard error afterwards, and give ERROR_CONDITION. */
bool gate_write(const struct gate *gate, const struct results *results, const struct table *shown,
                const struct table *whole, GError **error);
