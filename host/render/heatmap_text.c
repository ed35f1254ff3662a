#include <math.h>

#include "host/base/rounding.h"
#include "host/render/palette.h"
#include "host/render/render.h"
#include "host/render/terminal.h"

enum {
    LEAST_TOTAL_WIDTH = 13,
    FIGURE_CELL_WIDTH = 12, /* a cell this wide shows its figure */
    ROWS_PER_AXIS = 61,
    DARK_LEVELS = 6,
};

struct canvas {
    const struct heatmap *heatmap;
    struct terminal terminal;
    int label_width, cell_width, total_width;
    guint columns_per_band;
    double largest;
};

static struct figure figure_of(const struct canvas *canvas, double value)
{
    return terminal_figure(heatmap_amount(canvas->heatmap, value));
}

static struct figure row_total(const struct canvas *canvas, guint row)
{
    double total = 0;
    for (guint column = 0; column < canvas->heatmap->column_labels->len; column++)
        total += *heatmap_cell(canvas->heatmap, row, column);
    return figure_of(canvas, total);
}

static struct canvas lay_out(const struct heatmap *heatmap, struct terminal terminal)
{
    struct canvas canvas = {.heatmap = heatmap,
                            .terminal = terminal,
                            .total_width = LEAST_TOTAL_WIDTH,
                            .largest = heatmap_largest(heatmap)};
    canvas.label_width = MAX(
        strlen(heatmap->column_title),
        heatmap->has_bare_labels || heatmap->has_row_totals ? strlen(heatmap->row_title) + 2 : 0);
    for (guint row = 0; row < heatmap->row_labels->len; row++) {
        canvas.label_width = MAX(canvas.label_width, (int)strlen(heatmap->row_labels->pdata[row]));
        if (heatmap->has_row_totals)
            canvas.total_width =
                MAX(canvas.total_width, (int)strlen(row_total(&canvas, row).chars) + 1);
    }
    int room = (int)(canvas.terminal.width ?: TERMINAL_USUAL_WIDTH) - canvas.label_width - 2 -
               (heatmap->has_row_totals ? canvas.total_width : 0);
    canvas.columns_per_band = MAX(room, 10);
    canvas.cell_width =
        CLAMP(room / (int)MAX(heatmap->column_labels->len, 1), 1, FIGURE_CELL_WIDTH);
    return canvas;
}

static void paint(const struct canvas *canvas, int level, const char *text)
{
    if (canvas->terminal.has_colour)
        fprintf(canvas->terminal.out, "\033[48;5;%d;38;5;%dm%s\033[0m",
                palette_terminal_colour(level), level < DARK_LEVELS ? 255 : 16, text);
    else
        fputs(text, canvas->terminal.out);
}

static void draw_cell(const struct canvas *canvas, double value)
{
    int gap = canvas->cell_width > 2, width = canvas->cell_width - gap;
    bool is_hot = value >= 0.5;
    int level = is_hot ? palette_level(value, canvas->largest) : 0;
    g_autofree char *text = is_hot && canvas->cell_width == FIGURE_CELL_WIDTH &&
                                    (int)strlen(figure_of(canvas, value).chars) <= width
                                ? g_strdup_printf("%-*s", width, figure_of(canvas, value).chars)
                                : g_strnfill(width, is_hot         ? (char)('0' + level)
                                                    : isnan(value) ? ' '
                                                                   : '.');
    if (is_hot)
        paint(canvas, level, text);
    else
        fputs(text, canvas->terminal.out);
    fprintf(canvas->terminal.out, "%*s", gap, "");
}

/* Each label starts over its column, at every 1st, 2nd, 5th or 10th as room allows. */
static void draw_axis(const struct canvas *canvas, guint first, guint end)
{
    const struct heatmap *heatmap = canvas->heatmap;
    size_t longest = 0;
    for (guint column = first; column < end; column++)
        longest = MAX(longest, strlen(heatmap->column_labels->pdata[column]));
    uint64_t step = rounding_step((longest + (canvas->cell_width == 1)) / canvas->cell_width + 1);

    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%*s ", canvas->label_width, heatmap->column_title);
    g_autofree char *total_title = g_strdup_printf(" %s total", heatmap->row_title);
    int right = canvas->label_width + 1 + (int)(end - first) * canvas->cell_width;
    int limit = heatmap->has_row_totals ? right + canvas->total_width - (int)strlen(total_title)
                                        : (int)(canvas->terminal.width ?: TERMINAL_USUAL_WIDTH);
    for (guint column = first; column < end; column++) {
        const char *label = heatmap->column_labels->pdata[column];
        int start = canvas->label_width + 1 + (int)(column - first) * canvas->cell_width;
        if (column % step == 0 && start + (int)strlen(label) <= limit)
            g_string_append_printf(line, "%*s%s", start - (int)line->len, "", label);
    }
    if (heatmap->has_row_totals)
        g_string_append_printf(line, "%*s%s", limit - (int)line->len, "", total_title);
    fprintf(canvas->terminal.out, "%s\n", line->str);
}

static void draw_row(const struct canvas *canvas, guint row, guint first, guint end)
{
    const struct heatmap *heatmap = canvas->heatmap;
    g_autofree char *label =
        !heatmap->has_bare_labels
            ? g_strdup(heatmap->row_labels->pdata[row])
            : g_strjoin(" ", heatmap->row_title, heatmap->row_labels->pdata[row], NULL);
    fprintf(canvas->terminal.out, "%*s ", canvas->label_width, label);
    for (guint column = first; column < end; column++)
        draw_cell(canvas, *heatmap_cell(heatmap, row, column));
    if (heatmap->has_row_totals)
        fprintf(canvas->terminal.out, "%*s", canvas->total_width, row_total(canvas, row).chars);
    fputc('\n', canvas->terminal.out);
}

static void draw_marks(const struct canvas *canvas, guint row, guint first, guint end)
{
    const GArray *marks = canvas->heatmap->marks;
    for (guint i = 0; i < marks->len; i++) {
        struct heatmap_mark mark = g_array_index(marks, struct heatmap_mark, i);
        if (mark.row == row && mark.column >= first && mark.column < end)
            fprintf(canvas->terminal.out, "%*s %*s*\n", canvas->label_width, "agent",
                    (int)(mark.column - first) * canvas->cell_width, "");
    }
}

static void draw_scale(const struct canvas *canvas)
{
    FILE *out = canvas->terminal.out;
    fputs("0 [", out);
    for (int level = 0; level < HEAT_LEVELS; level++)
        paint(canvas, level, (char[]){(char)('0' + level), '\0'});
    fprintf(out, "] %s", figure_of(canvas, canvas->largest).chars);
}

static void draw_bands(const struct canvas *canvas)
{
    const struct heatmap *heatmap = canvas->heatmap;
    for (guint first = 0; first < heatmap->column_labels->len; first += canvas->columns_per_band) {
        guint end = MIN(first + canvas->columns_per_band, heatmap->column_labels->len);
        for (guint row = 0; row < heatmap->row_labels->len; row++) {
            if (row % ROWS_PER_AXIS == 0)
                draw_axis(canvas, first, end);
            draw_row(canvas, row, first, end);
            draw_marks(canvas, row, first, end);
        }
    }
}

void render_heatmap_cells(const struct heatmap *heatmap, const struct terminal *terminal)
{
    struct canvas canvas = lay_out(heatmap, *terminal);
    if (canvas.largest == 0)
        return;
    draw_bands(&canvas);
    fprintf(terminal->out, "%*s ", canvas.label_width, "scale");
    draw_scale(&canvas);
    fprintf(terminal->out, " for each %s\n", heatmap->cell_title);
}

void render_heatmap_text(const struct heatmap *heatmap, FILE *out)
{
    struct canvas canvas = lay_out(heatmap, terminal_of(out));
    terminal_lead(&canvas.terminal, heatmap->table);
    if (canvas.largest == 0)
        return;
    draw_bands(&canvas);
    fprintf(out, "\nScale, for each %s:  . none   ", heatmap->cell_title);
    draw_scale(&canvas);
    fputs(", in tenths\n", out);
    if (heatmap->has_rest)
        fputs(HEATMAP_REST_NOTE "\n", out);
    terminal_remarks(&canvas.terminal, heatmap->table, REMARK_DETAIL, true);
}
