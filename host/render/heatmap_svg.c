#include <math.h>

#include "host/base/rounding.h"
#include "host/render/palette.h"
#include "host/render/render.h"
#include "host/render/shorten.h"
#include "host/render/svg.h"
#include "host/render/terminal.h"

enum {
    TALLEST_MAP = 366,
    TALLEST_ROW = 14,
    LEAST_FOR_GAPS = 6,
    LEAST_FOR_FIGURES = 40,
    SCALE_WIDTH = 240,
    SCALE_HEIGHT = 7,
    SHADES = 64,
    LONGEST_LABEL = 24,
};

/* From the middle of a digit to its baseline. */
#define TEXT_DROP 2.8

struct sheet {
    const struct heatmap *heatmap;
    GString *body;
    guint rows, columns;
    double left, top, cell_width, cell_height, largest;
    double y; /* where the next part under the map starts */
};

static double widest_of(const GPtrArray *labels)
{
    size_t longest = 0;
    for (guint i = 0; i < labels->len; i++)
        longest = MAX(longest, shorten_width(labels->pdata[i]));
    return (double)MIN(longest, LONGEST_LABEL) * SVG_LETTER_WIDTH;
}

/* Every 1st, 2nd, 5th, 10th, 20th... */
static uint64_t label_step(double unit_size, double label_size)
{
    return rounding_step(rounding_down(ceil(label_size / unit_size)));
}

static struct sheet lay_out(const struct heatmap *heatmap, GString *body)
{
    struct sheet sheet = {heatmap, body, heatmap->row_labels->len, heatmap->column_labels->len,
                          .largest = heatmap_largest(heatmap)};
    sheet.left = SVG_MARGIN + SVG_LINE_HEIGHT + widest_of(heatmap->row_labels) + 2 * SVG_TICK;
    sheet.top = sheet.y = SVG_MARGIN;
    sheet.cell_width = (SVG_WIDTH - 2 * SVG_MARGIN - sheet.left) / MAX(sheet.columns, 1);
    sheet.cell_height = fmin(TALLEST_ROW, (double)TALLEST_MAP / MAX(sheet.rows, 1));
    return sheet;
}

/* 0 for nothing, and up to SHADES. */
static int shade_of(const struct sheet *sheet, double value)
{
    return value < 0.5 ? 0 : 1 + (int)fmin(value / sheet->largest * SHADES, SHADES - 1);
}

static unsigned colour_of(int shade)
{
    return shade ? palette_heat((shade - 0.5) / SHADES) : 0xeeeeee;
}

/* One path for each shade keeps the file small, and a drawing program quick. */
static void draw_cells(struct sheet *sheet)
{
    GString *paths[SHADES + 1] = {0};
    for (guint row = 0; row < sheet->rows; row++) {
        for (guint column = 0; column < sheet->columns; column++) {
            double value = *heatmap_cell(sheet->heatmap, row, column);
            if (isnan(value))
                continue;
            GString **path = &paths[shade_of(sheet, value)];
            *path = *path ?: g_string_new(NULL);
            g_string_append_printf(*path, "M%u %uh1v1h-1z", column, row);
        }
    }
    g_string_append_printf(sheet->body,
                           "<g id=\"cells\" transform=\"translate(%.2f %.2f) scale(%.5f %.5f)\" "
                           "shape-rendering=\"crispEdges\">\n",
                           sheet->left, sheet->top, sheet->cell_width, sheet->cell_height);
    for (int shade = 0; shade <= SHADES; shade++) {
        g_autoptr(GString) path = paths[shade];
        if (path)
            g_string_append_printf(sheet->body, "<path fill=\"#%06x\" d=\"%s\"/>\n",
                                   colour_of(shade), path->str);
    }
    g_string_append(sheet->body, "</g>\n");
}

static void draw_gaps(struct sheet *sheet)
{
    if (fmin(sheet->cell_width, sheet->cell_height) < LEAST_FOR_GAPS)
        return;
    g_string_append(sheet->body, "<path stroke=\"#fff\" stroke-width=\".5\" d=\"");
    for (guint row = 1; row < sheet->rows; row++)
        g_string_append_printf(sheet->body, "M%.2f %.2fh%.2f", sheet->left,
                               sheet->top + row * sheet->cell_height,
                               sheet->columns * sheet->cell_width);
    for (guint column = 1; column < sheet->columns; column++)
        g_string_append_printf(sheet->body, "M%.2f %.2fv%.2f",
                               sheet->left + column * sheet->cell_width, sheet->top,
                               sheet->rows * sheet->cell_height);
    g_string_append(sheet->body, "\"/>\n");
}

static double width_of_figures(const struct sheet *sheet)
{
    return (double)strlen(terminal_figure(heatmap_amount(sheet->heatmap, sheet->largest)).chars) *
           SVG_LETTER_WIDTH;
}

static void write_in_cell(struct sheet *sheet, guint row, guint column, double drop,
                          const char *text)
{
    bool is_dark = shade_of(sheet, *heatmap_cell(sheet->heatmap, row, column)) > SHADES / 2;
    svg_text(sheet->body, sheet->left + (column + 0.5) * sheet->cell_width,
             sheet->top + (row + 0.5) * sheet->cell_height + drop,
             is_dark ? " text-anchor=\"middle\" fill=\"#fff\"" : " text-anchor=\"middle\"", text);
}

/* Cells with room show their figure, unless a mark needs the place. */
static void draw_figures(struct sheet *sheet)
{
    const struct heatmap *heatmap = sheet->heatmap;
    for (guint i = 0; i < heatmap->marks->len; i++) {
        struct heatmap_mark mark = g_array_index(heatmap->marks, struct heatmap_mark, i);
        write_in_cell(sheet, mark.row, mark.column, 4, "*");
    }
    if (heatmap->marks->len || sheet->cell_height < SVG_LINE_HEIGHT ||
        sheet->cell_width < fmax(width_of_figures(sheet) + SVG_LETTER_WIDTH, LEAST_FOR_FIGURES))
        return;
    for (guint row = 0; row < sheet->rows; row++) {
        for (guint column = 0; column < sheet->columns; column++) {
            double value = *heatmap_cell(heatmap, row, column);
            if (value >= 0.5)
                write_in_cell(sheet, row, column, TEXT_DROP,
                              terminal_figure(heatmap_amount(heatmap, value)).chars);
        }
    }
}

/* Every tenth thread's id would tell a paper's reader nothing, so such rows are counted off. */
static void draw_row_axis(struct sheet *sheet)
{
    const struct heatmap *heatmap = sheet->heatmap;
    guint step = label_step(sheet->cell_height, SVG_LINE_HEIGHT);
    bool counts_off = heatmap->has_bare_tids && step > 1;
    for (guint row = 0; row < sheet->rows; row++) {
        const char *own = heatmap->row_labels->pdata[row];
        double y = sheet->top + (row + 0.5) * sheet->cell_height;
        if (heatmap->has_row_totals && step > 1 && own[0] == '*')
            svg_text(sheet->body, sheet->left + sheet->columns * sheet->cell_width + 1, y + 4, "",
                     "*");
        if (row % step)
            continue;
        g_autofree char *label =
            counts_off ? g_strdup_printf("%u", row) : shorten_middle(own, LONGEST_LABEL);
        svg_line(sheet->body, sheet->left, y, -SVG_TICK, 0);
        svg_text(sheet->body, sheet->left - SVG_TICK - 2, y + TEXT_DROP, " text-anchor=\"end\"",
                 label);
    }
    const char *title = counts_off ? "thread, in order of id" : heatmap->row_title;
    double middle = fmax(sheet->top + sheet->rows * sheet->cell_height / 2,
                         (double)strlen(title) * SVG_LETTER_WIDTH / 2);
    svg_text(sheet->body, -middle, SVG_MARGIN + 6,
             " text-anchor=\"middle\" transform=\"rotate(-90)\"", title);
}

static void draw_column_axis(struct sheet *sheet)
{
    const struct heatmap *heatmap = sheet->heatmap;
    double y = sheet->top + sheet->rows * sheet->cell_height;
    guint step = label_step(sheet->cell_width, widest_of(heatmap->column_labels) + SVG_LINE_HEIGHT);
    for (guint column = 0; column < sheet->columns; column += step) {
        double x = sheet->left + (column + (heatmap->labels_starts ? 0 : 0.5)) * sheet->cell_width;
        svg_line(sheet->body, x, y, 0, SVG_TICK);
        svg_text(sheet->body, x, y + SVG_TICK + 8, " text-anchor=\"middle\"",
                 heatmap->column_labels->pdata[column]);
    }
    g_autofree char *title =
        g_strconcat(heatmap->is_modelled && heatmap->labels_starts ? "modelled " : "",
                    heatmap->column_title, NULL);
    svg_text(sheet->body, sheet->left + sheet->columns * sheet->cell_width / 2, y + 22,
             " text-anchor=\"middle\"", title);
    sheet->y = y + 30;
}

static void draw_scale(struct sheet *sheet)
{
    const struct heatmap *heatmap = sheet->heatmap;
    double left = sheet->left + 34, width = (double)SCALE_WIDTH / SHADES;
    for (int shade = 0; shade <= SHADES; shade++)
        g_string_append_printf(sheet->body,
                               "<rect x=\"%.3f\" y=\"%.2f\" width=\"%.3f\" height=\"%d\" "
                               "fill=\"#%06x\" shape-rendering=\"crispEdges\"/>\n",
                               shade ? left + (shade - 1) * width : sheet->left, sheet->y,
                               shade ? width : 14, SCALE_HEIGHT, colour_of(shade));
    double below = sheet->y + SCALE_HEIGHT + SVG_TICK + 8;
    svg_text(sheet->body, sheet->left + 7, below, " text-anchor=\"middle\"", "none");
    double step =
        (double)label_step(SCALE_WIDTH / sheet->largest, width_of_figures(sheet) + SVG_LINE_HEIGHT);
    for (int tick = 0; tick * step <= sheet->largest; tick++) {
        double x = left + tick * step / sheet->largest * SCALE_WIDTH;
        svg_line(sheet->body, x, sheet->y + SCALE_HEIGHT, 0, SVG_TICK);
        svg_text(sheet->body, x, below, " text-anchor=\"middle\"",
                 terminal_figure(heatmap_amount(heatmap, tick * step)).chars);
    }
    g_autofree char *unit = g_strdup_printf("%s for each %s", heatmap->noun, heatmap->cell_title);
    svg_text(sheet->body, left + SCALE_WIDTH + 8, sheet->y + SCALE_HEIGHT - 0.5, "", unit);
    sheet->y = below + 6;
}

void render_heatmap_svg(const struct heatmap *heatmap, FILE *out)
{
    g_autoptr(GString) body = g_string_new(NULL);
    struct sheet sheet = lay_out(heatmap, body);
    if (sheet.largest > 0) {
        draw_cells(&sheet);
        draw_gaps(&sheet);
        draw_figures(&sheet);
        draw_row_axis(&sheet);
        draw_column_axis(&sheet);
        draw_scale(&sheet);
    }
    double bottom =
        svg_caption(body, sheet.y, heatmap->table, heatmap->has_rest ? HEATMAP_REST_NOTE : NULL);
    svg_write(body, bottom, out);
}
