/* Arithmetic and comparisons over named values, by muParser. NAN means "not available". */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "host/base/cleanup.h"

enum { FORMULA_LENGTH_LIMIT = 1000 };

struct formula;

/* `names` end with NULL; the first of two equal ones counts. A formula spells each with "_" for
 * whatever is no letter or digit, so page-faults is page_faults. A wrong formula is a usage
 * error. No other thread may read the environment during the first call. */
struct formula *formula_new(const char *text, const char *const *names, GError **error);
void formula_free(struct formula *formula);
DEFINE_AUTO(formula)

/* By the name's index. */
bool formula_uses(const struct formula *formula, unsigned name);

/* `values` has one for each name. NAN if one that it uses is NAN, after a division by zero, and
 * for any other result that is no finite number. A comparison gives 1 or 0. */
double formula_value(struct formula *formula, const double *values);

/* The value that equals this text, in quotes, in a formula. */
double formula_value_of_text(const char *text);

/* The parts of a text between the "||" that join all the rest. Free with g_strfreev. */
char **formula_alternatives(const char *text);
