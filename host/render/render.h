/* Draws results. The caller checks the stream for errors. */
#pragma once

#include <stdio.h>

#include "host/base/table.h"
#include "host/render/terminal.h"
#include "host/views/heatmap.h"

void render_text(const struct table *table, FILE *out);
void render_csv(const struct table *table, FILE *out);
void render_json(const struct table *table, FILE *out);

#define HEATMAP_REST_NOTE "The rest, all other sites together, may be off the scale."

void render_heatmap_text(const struct heatmap *heatmap, FILE *out);
void render_heatmap_svg(const struct heatmap *heatmap, FILE *out);

/* Parts of the text forms, with no remarks, for a view that is short of room. */
void render_text_rows(const struct table *table, const struct terminal *terminal);
void render_heatmap_cells(const struct heatmap *heatmap, const struct terminal *terminal);
