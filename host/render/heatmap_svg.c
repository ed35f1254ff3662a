/* A figure as wide as a page's two columns. Lengths are in points. */
#include <math.h>

#include "host/render/markup.h"
#include "host/render/palette.h"
#include "host/render/render.h"
#include "host/render/shorten.h"
#include "host/render/terminal.h"

enum {
    WIDTH = 504,
    MARGIN = 6,
    LINE_HEIGHT = 10,
    TICK = 3,
    TALLEST_MAP = 366,
    TALLEST_ROW = 14,
    SCALE_WIDTH = 200,
    SCALE_HEIGHT = 7,
    SHADES = 64,
    LONGEST_LABEL = 24,
    CAPTION_WIDTH = 120, /* in characters */
};

/* Of a digit. There are no font metrics here. */
static const double letter_width = 4.6;

struct sheet {
    const struct heatmap *heatmap;
    GString *body;
    guint rows, columns;
    double left, top, cell_width, cell_height, largest;
    double y; /* where the next part under the map starts */
};

static void put_text(struct sheet *sheet, double x, double y, const char *attributes,
                     const char *text)
{
    g_autofree char *escaped = markup_escape(text);
    g_string_append_printf(sheet->body, "<text x=\"%.2f\" y=\"%.2f\"%s>%s</text>\n", x, y,
                           attributes, escaped);
}

static void put_line(struct sheet *sheet, double x, double y, double across, double down)
{
    g_string_append_printf(sheet->body,
                           "<path d=\"M%.2f %.2fl%.2f %.2f\" stroke=\"#000\" "
                           "stroke-width=\".4\"/>\n",
                           x, y, across, down);
}

static double widest_of(const GPtrArray *labels)
{
    size_t longest = 0;
    for (guint i = 0; i < labels->len; i++)
        longest = MAX(longest, shorten_width(labels->pdata[i]));
    return (double)MIN(longest, LONGEST_LABEL) * letter_width;
}

/* Every 1st, 2nd, 5th, 10th, 20th... */
static guint label_step(double cell_size, double label_size)
{
    guint step = 1;
    for (int i = 0; step * cell_size < label_size; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

static struct sheet lay_out(const struct heatmap *heatmap, GString *body)
{
    struct sheet sheet = {heatmap, body, heatmap->row_labels->len, heatmap->column_labels->len,
                          .largest = heatmap_largest(heatmap)};
    sheet.left = MARGIN + LINE_HEIGHT + widest_of(heatmap->row_labels) + 2 * TICK;
    sheet.top = sheet.y = MARGIN;
    sheet.cell_width = (WIDTH - 2 * MARGIN - sheet.left) / MAX(sheet.columns, 1);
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

static void draw_marks(struct sheet *sheet)
{
    const GArray *marks = sheet->heatmap->marks;
    for (guint i = 0; i < marks->len; i++) {
        struct heatmap_mark mark = g_array_index(marks, struct heatmap_mark, i);
        bool is_dark =
            shade_of(sheet, *heatmap_cell(sheet->heatmap, mark.row, mark.column)) > SHADES / 2;
        put_text(sheet, sheet->left + (mark.column + 0.5) * sheet->cell_width,
                 sheet->top + (mark.row + 0.5) * sheet->cell_height + 4,
                 is_dark ? " text-anchor=\"middle\" fill=\"#fff\"" : " text-anchor=\"middle\"",
                 "*");
    }
}

static void draw_row_axis(struct sheet *sheet)
{
    for (guint row = 0; row < sheet->rows; row += label_step(sheet->cell_height, LINE_HEIGHT)) {
        double y = sheet->top + (row + 0.5) * sheet->cell_height;
        g_autofree char *label =
            shorten_middle(sheet->heatmap->row_labels->pdata[row], LONGEST_LABEL);
        put_line(sheet, sheet->left, y, -TICK, 0);
        put_text(sheet, sheet->left - TICK - 2, y + 2.8, " text-anchor=\"end\"", label);
    }
    put_text(sheet, -sheet->top - sheet->rows * sheet->cell_height / 2, MARGIN + 6,
             " text-anchor=\"middle\" transform=\"rotate(-90)\"", sheet->heatmap->row_title);
}

static void draw_column_axis(struct sheet *sheet)
{
    const struct heatmap *heatmap = sheet->heatmap;
    double y = sheet->top + sheet->rows * sheet->cell_height;
    guint step = label_step(sheet->cell_width, widest_of(heatmap->column_labels) + LINE_HEIGHT);
    for (guint column = 0; column < sheet->columns; column += step) {
        double x = sheet->left + (column + (heatmap->labels_starts ? 0 : 0.5)) * sheet->cell_width;
        put_line(sheet, x, y, 0, TICK);
        put_text(sheet, x, y + TICK + 8, " text-anchor=\"middle\"",
                 heatmap->column_labels->pdata[column]);
    }
    put_text(sheet, sheet->left + sheet->columns * sheet->cell_width / 2, y + 22,
             " text-anchor=\"middle\"", heatmap->column_title);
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
    double below = sheet->y + SCALE_HEIGHT + TICK + 8;
    put_text(sheet, sheet->left + 7, below, " text-anchor=\"middle\"", "none");
    for (int half = 0; half <= 2; half++) {
        double x = left + half * SCALE_WIDTH / 2.0;
        put_line(sheet, x, sheet->y + SCALE_HEIGHT, 0, TICK);
        put_text(sheet, x, below, " text-anchor=\"middle\"",
                 terminal_figure(heatmap_amount(heatmap, sheet->largest * half / 2)).chars);
    }
    g_autofree char *unit = g_strdup_printf("%s for each %s", heatmap->noun, heatmap->cell_title);
    put_text(sheet, left + SCALE_WIDTH + 8, sheet->y + SCALE_HEIGHT - 0.5, "", unit);
    sheet->y = below + 6;
}

static void put_paragraph(struct sheet *sheet, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) wrapped = g_string_new(printable);
    terminal_wrap(wrapped, CAPTION_WIDTH);
    g_auto(GStrv) lines = g_strsplit(wrapped->str, "\n", -1);
    for (char **line = lines; *line; line++)
        put_text(sheet, MARGIN, sheet->y += LINE_HEIGHT, "", *line);
}

/* In a group of its own, for those who would rather word it themselves. */
static void draw_caption(struct sheet *sheet)
{
    static const enum remark_kind kinds[] = {REMARK_DETAIL, REMARK_HEADING, REMARK_WARNING,
                                             REMARK_FINDING};
    const GArray *remarks = sheet->heatmap->table->remarks;
    g_string_append(sheet->body, "<g id=\"caption\" font-size=\"7.5\">\n");
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        for (guint i = 0; i < remarks->len; i++)
            if (g_array_index(remarks, struct remark, i).kind == kinds[k])
                put_paragraph(sheet, g_array_index(remarks, struct remark, i).text);
    if (sheet->heatmap->has_rest)
        put_paragraph(sheet, HEATMAP_REST_NOTE);
    g_string_append(sheet->body, "</g>\n");
}

void render_heatmap_svg(const struct heatmap *heatmap, FILE *out)
{
    g_autoptr(GString) body = g_string_new(NULL);
    struct sheet sheet = lay_out(heatmap, body);
    if (sheet.largest > 0) {
        draw_cells(&sheet);
        draw_marks(&sheet);
        draw_row_axis(&sheet);
        draw_column_axis(&sheet);
        draw_scale(&sheet);
    }
    draw_caption(&sheet);
    int height = (int)ceil(sheet.y) + MARGIN;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%dpt\" height=\"%dpt\" "
            "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"8\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n",
            WIDTH, height, WIDTH, height, body->str);
}
