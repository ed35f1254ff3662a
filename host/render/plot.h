/* Figures against one variable: a panel for each, one above the other. */
#pragma once

#include <stdio.h>

#include "host/base/table.h"

struct plot_dot {
    double x, y, least, most; /* y is NAN for a gap */
    unsigned series;
};

struct plot_panel {
    const char *name, *meaning;
    bool is_share, is_duration; /* in ns */
    GArray *dots;
};

struct plot_label {
    double x;
    const char *text;
};

struct plot {
    const char *variable;
    bool is_numeric;       /* if not, each x is a place in a list, and no line joins the dots */
    GArray *ticks, *marks; /* struct plot_label; a mark is a line through all panels */
    GArray *panels;
    GPtrArray *series;     /* their names */
    struct table *caption; /* its headings and warnings; owned */
    GStringChunk *strings;
};

/* These copy their texts. */
struct plot *plot_new(const char *variable, bool is_numeric);
void plot_add_label(struct plot *plot, GArray *labels, double x, const char *text);

/* It lasts until the next is added. */
struct plot_panel *plot_add_panel(struct plot *plot, const char *name, const char *meaning);

/* The number of the series of that name, which is added if it is new. */
unsigned plot_series(struct plot *plot, const char *name);

void plot_free(struct plot *plot);
DEFINE_AUTO(plot)

void render_plot_svg(const struct plot *plot, FILE *out);
