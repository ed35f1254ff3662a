#include <math.h>

#include "host/base/order.h"
#include "host/base/text.h"
#include "host/render/markup.h"
#include "host/render/palette.h"
#include "host/render/plot.h"
#include "host/render/shorten.h"
#include "host/render/svg.h"

enum {
    LEFT = 48,
    RIGHT = SVG_WIDTH - 16,
    INSET = 12, /* between the frame and the first and last dots */
    TALLEST_PANEL = 190,
    LOWEST_PANEL = 80,
    ALL_PANELS = 280,
    TITLE_LETTERS = 100,
    LABEL_LETTERS = 16,
    LEGEND_LETTERS = 60,
};

#define MIDDLE " text-anchor=\"middle\""

struct axis {
    double low, high; /* values, or their logarithms */
    double from, to;  /* points */
    bool is_logarithmic;
};

static double place(const struct axis *axis, double value)
{
    double at = axis->is_logarithmic ? log2(value) : value;
    double share = axis->high > axis->low ? (at - axis->low) / (axis->high - axis->low) : 0.5;
    return axis->from + share * (axis->to - axis->from);
}

/* A label or a dot: both begin with their x. */
static int compare_x(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

static double x_of(const GArray *labels, guint index)
{
    return g_array_index(labels, struct plot_label, index).x;
}

/* Logarithmic where that spreads the values more evenly. A mark within a factor of two of them is
 * brought into view. */
static struct axis axis_across(const struct plot *plot, const GArray *ticks)
{
    double low = x_of(ticks, 0), high = x_of(ticks, ticks->len - 1);
    double middle = x_of(ticks, (ticks->len - 1) / 2);
    bool is_logarithmic = plot->is_numeric && low > 0 && high >= 8 * low &&
                          middle < (sqrt(low * high) + (low + high) / 2) / 2;
    double first = low, last = high;
    for (guint i = 0; i < plot->marks->len; i++) {
        double mark = x_of(plot->marks, i);
        if (mark >= first / 2 && mark <= last * 2) {
            low = MIN(low, mark);
            high = MAX(high, mark);
        }
    }
    double inset = plot->is_numeric ? INSET : (RIGHT - LEFT) / 2.0 / ticks->len;
    return (struct axis){is_logarithmic ? log2(low) : low, is_logarithmic ? log2(high) : high,
                         LEFT + inset, RIGHT - inset, is_logarithmic};
}

/* From zero, to a round number of steps of 1, 2 or 5 times a power of ten. */
static struct axis axis_up(const struct plot_panel *panel, double top, double bottom, double *step)
{
    double low = 0, high = 0;
    for (guint i = 0; i < panel->dots->len; i++) {
        low = fmin(low, g_array_index(panel->dots, struct plot_dot, i).least);
        high = fmax(high, g_array_index(panel->dots, struct plot_dot, i).most);
    }
    high = high / 5 - low / 5 > 1e-300 ? high : low + 1;
    double rough = high / 5 - low / 5, power = pow(10, floor(log10(rough)));
    *step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    return (struct axis){floor(low / *step) * *step, ceil(high / *step) * *step, bottom, top};
}

static struct figure label_up(const struct plot_panel *panel, double value)
{
    static const char *const units[] = {"", "k", "M", "G", "T"};
    if (panel->is_duration)
        return text_duration(value);
    size_t unit = 0;
    for (; !panel->is_share && fabs(value) >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    struct figure figure;
    g_snprintf(figure.chars, sizeof figure.chars, "%.4g%s", panel->is_share ? 100 * value : value,
               panel->is_share ? "%" : units[unit]);
    return figure;
}

static void draw_grid(GString *body, const struct plot_panel *panel, const struct axis *up,
                      double step)
{
    for (int i = 0; i <= 10 && up->low + i * step < up->high + step / 2; i++) {
        double value = round(up->low / step + i) * step + 0.0, y = place(up, value);
        g_string_append_printf(body,
                               "<path d=\"M%d %.2fH%d\" stroke=\"#ddd\" stroke-width=\".4\"/>\n",
                               LEFT, y, RIGHT);
        svg_text(body, LEFT - SVG_TICK - 1, y + 2.8, " text-anchor=\"end\"",
                 label_up(panel, value).chars);
    }
    svg_line(body, LEFT, up->to, 0, up->from - up->to);
    svg_line(body, LEFT, up->from, RIGHT - LEFT, 0);
}

/* As many as have room. */
static void draw_ticks(GString *body, const GArray *ticks, const struct axis *across, double y)
{
    double free_from = -INFINITY;
    for (guint i = 0; i < ticks->len; i++) {
        const struct plot_label *tick = &g_array_index(ticks, struct plot_label, i);
        g_autofree char *printable = text_printable(tick->text);
        g_autofree char *text = shorten_middle(printable, LABEL_LETTERS);
        double x = place(across, tick->x);
        double half = (double)shorten_width(text) * SVG_LETTER_WIDTH / 2 + 4;
        if (x - half < free_from)
            continue;
        free_from = x + half;
        svg_line(body, x, y, 0, SVG_TICK);
        svg_text(body, x, y + SVG_TICK + 8, MIDDLE, text);
    }
}

static void draw_marks(GString *body, const GArray *marks, const struct axis *across,
                       const struct axis *up)
{
    for (guint i = 0; i < marks->len; i++) {
        const struct plot_label *mark = &g_array_index(marks, struct plot_label, i);
        double x = place(across, mark->x);
        if (x < LEFT || x > RIGHT || across->high == across->low)
            continue;
        g_string_append_printf(body,
                               "<path class=\"mark\" d=\"M%.2f %.2fV%.2f\" stroke=\"#666\" "
                               "stroke-width=\".6\" stroke-dasharray=\"3 2\"/>\n",
                               x, up->to - 1, up->from);
        svg_text(body, MIN(x, RIGHT - INSET), up->to - 3, MIDDLE " fill=\"#555\" font-size=\"7\"",
                 mark->text);
    }
}

static void open_series(GString *body, unsigned series)
{
    unsigned colour = palette_series(series), dash = series / SERIES_COLOURS * 2;
    g_string_append_printf(body,
                           "<g class=\"series\" stroke=\"#%06x\" fill=\"#%06x\" "
                           "stroke-dasharray=\"%u\">\n",
                           colour, colour, dash);
}

static void draw_series(GString *body, const struct plot *plot, const GArray *dots, unsigned series,
                        const struct axis *across, const struct axis *up)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool goes_on = false;
    open_series(body, series);
    for (guint i = 0; i < dots->len; i++) {
        const struct plot_dot *dot = &g_array_index(dots, struct plot_dot, i);
        if (dot->series != series)
            continue;
        double x = place(across, dot->x), y = place(up, dot->y);
        if (!isnan(dot->y)) {
            g_string_append_printf(line, "%c%.2f %.2f", goes_on ? 'L' : 'M', x, y);
            g_string_append_printf(
                body, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"1.9\" stroke=\"none\"/>\n", x, y);
        }
        if (dot->most > dot->least)
            g_string_append_printf(body,
                                   "<path class=\"spread\" d=\"M%.2f %.2fh4h-2V%.2fh-2h4\" "
                                   "fill=\"none\" stroke-width=\".6\" stroke-dasharray=\"0\"/>\n",
                                   x - 2, place(up, dot->least), place(up, dot->most));
        goes_on = plot->is_numeric && !isnan(dot->y);
    }
    g_string_append_printf(body, "<path d=\"%s\" fill=\"none\" stroke-width=\"1.1\"/>\n</g>\n",
                           line->str);
}

static void draw_title(GString *body, const struct plot_panel *panel, double y)
{
    size_t length = strlen(panel->name);
    g_autofree char *printable = text_printable(panel->meaning);
    g_autofree char *meaning = shorten_end(printable, TITLE_LETTERS - MIN(length * 5 / 4, 80));
    g_autofree char *escaped = markup_escape(meaning), *name = markup_escape(panel->name);
    g_string_append_printf(body,
                           "<text x=\"%d\" y=\"%.2f\"><tspan font-weight=\"bold\">%s</tspan>"
                           "<tspan dx=\"6\" fill=\"#555\">%s</tspan></text>\n",
                           LEFT, y, name, escaped);
}

/* Returns where it ends. */
static double draw_panel(GString *body, const struct plot *plot, const struct plot_panel *panel,
                         const GArray *ticks, double y)
{
    double height = CLAMP((double)ALL_PANELS / plot->panels->len, LOWEST_PANEL, TALLEST_PANEL);
    double top = y + SVG_LINE_HEIGHT * (plot->marks->len ? 2.4 : 1.7), step;
    struct axis across = axis_across(plot, ticks), up = axis_up(panel, top, top + height, &step);
    g_autoptr(GArray) dots = g_array_copy(panel->dots);
    g_array_sort(dots, compare_x);
    g_string_append(body, "<g class=\"panel\">\n");
    draw_title(body, panel, y + SVG_LINE_HEIGHT);
    draw_grid(body, panel, &up, step);
    draw_ticks(body, ticks, &across, up.from);
    draw_marks(body, plot->marks, &across, &up);
    for (guint series = 0; series < plot->series->len; series++)
        draw_series(body, plot, dots, series, &across, &up);
    g_string_append(body, "</g>\n");
    return up.from + 2 * SVG_LINE_HEIGHT;
}

static double draw_legend(GString *body, const GPtrArray *names, double y)
{
    double x = RIGHT;
    for (guint i = 0; i < names->len && *(const char *)names->pdata[i]; i++) {
        g_autofree char *printable = text_printable(names->pdata[i]);
        g_autofree char *name = shorten_middle(printable, LEGEND_LETTERS);
        double width = (double)shorten_width(name) * SVG_LETTER_WIDTH + 28;
        if (x + width > RIGHT) {
            x = LEFT;
            y += SVG_LINE_HEIGHT + 2;
        }
        open_series(body, i);
        g_string_append_printf(body, "<path d=\"M%.2f %.2fh14\" stroke-width=\"1.6\"/>\n</g>\n", x,
                               y - 2.8);
        svg_text(body, x + 18, y, "", name);
        x += width;
    }
    return y;
}

void render_plot_svg(const struct plot *plot, FILE *out)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GArray) ticks = g_array_copy(plot->ticks);
    g_array_sort(ticks, compare_x);
    double y = SVG_MARGIN;
    for (guint i = 0; i < plot->panels->len; i++)
        y = draw_panel(body, plot, &g_array_index(plot->panels, struct plot_panel, i), ticks, y);
    g_autofree char *variable = g_strconcat(
        plot->variable, axis_across(plot, ticks).is_logarithmic ? " (logarithmic)" : "", NULL);
    svg_text(body, (LEFT + RIGHT) / 2.0, y += 4, MIDDLE, variable);
    y = draw_legend(body, plot->series, y);
    svg_write(body, svg_caption(body, y + 6, plot->caption, NULL), out);
}
