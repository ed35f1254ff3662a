/* The parts of a figure as wide as a page's two columns. Lengths are in points. */
#pragma once

#include <stdio.h>

#include "host/base/table.h"

enum { SVG_WIDTH = 504, SVG_MARGIN = 6, SVG_LINE_HEIGHT = 10, SVG_TICK = 3 };

/* Of a digit. There are no font metrics here. */
#define SVG_LETTER_WIDTH 4.6

/* Escapes the text. Any attributes begin with a space. */
void svg_text(GString *body, double x, double y, const char *attributes, const char *text);
void svg_line(GString *body, double x, double y, double across, double down);

/* The table's remarks, and then `last` unless it is NULL, below `y`. They are a group of their own,
 * for those who would rather word it themselves; details are the figure's key, and stay out of it.
 * Returns where they end. */
double svg_caption(GString *body, double y, const struct table *table, const char *last);

void svg_write(const GString *body, double bottom, FILE *out);
