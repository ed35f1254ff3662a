/* Text for people, on a terminal or not. */
#pragma once

#include <stdio.h>

#include "host/base/table.h"
#include "host/base/text.h"

enum { TERMINAL_USUAL_WIDTH = 80 };

struct terminal {
    FILE *out;
    unsigned width; /* 0 unless it is a terminal */
    bool has_colour;
};

struct terminal terminal_of(FILE *out);

/* Turns spaces into line breaks. */
void terminal_wrap(GString *text, unsigned width);

/* Writes a table's remarks of one kind, after an empty line if `is_apart`. */
void terminal_remarks(const struct terminal *terminal, const struct table *table,
                      enum remark_kind kind, bool is_apart);

/* The headings and findings, and an empty line after them. */
void terminal_lead(const struct terminal *terminal, const struct table *table);

/* A cell that is no text, as people read it. */
struct figure terminal_figure(struct cell cell);
