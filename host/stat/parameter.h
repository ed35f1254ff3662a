/* What a sweep varies: a name and its values. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "host/base/cleanup.h"

enum { SWEEP_POINT_LIMIT = 10000 };

struct parameter {
    char *name;
    GPtrArray *texts; /* as the command gets them */
    GArray *numbers;  /* double, with sizes in bytes; NAN for a text that is no number */
    bool is_numeric, is_size;
};

/* NAME=ITEM,... An item is a value, or a range: 4K..1M doubles, 1..100x1.5 multiplies by 1.5, and
 * 4..60+4 adds 4. */
struct parameter *parameter_parse(const char *text, GError **error);
void parameter_free(struct parameter *parameter);
DEFINE_AUTO(parameter)

static inline double parameter_number(const struct parameter *parameter, unsigned index)
{
    return g_array_index(parameter->numbers, double, index);
}

/* Whether the text has {NAME}, other than in a shell's ${NAME}. It may be NULL. */
bool parameter_stands_in(const struct parameter *parameter, const char *text);

/* Replaces each {NAME} by the chosen value of that parameter. NULL stays NULL. Free with g_free. */
char *parameters_fill_in(const GPtrArray *parameters, const unsigned *choices, const char *text);
