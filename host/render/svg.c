#include "host/render/svg.h"

#include <math.h>

#include "host/render/markup.h"
#include "host/render/terminal.h"

enum { CAPTION_WIDTH = 120 }; /* in characters */

void svg_text(GString *body, double x, double y, const char *attributes, const char *text)
{
    g_autofree char *escaped = markup_escape(text);
    g_string_append_printf(body, "<text x=\"%.2f\" y=\"%.2f\"%s>%s</text>\n", x, y, attributes,
                           escaped);
}

void svg_line(GString *body, double x, double y, double across, double down)
{
    g_string_append_printf(body,
                           "<path d=\"M%.2f %.2fl%.2f %.2f\" stroke=\"#000\" "
                           "stroke-width=\".4\"/>\n",
                           x, y, across, down);
}

static double put_paragraph(GString *body, double y, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) wrapped = g_string_new(printable);
    terminal_wrap(wrapped, CAPTION_WIDTH);
    g_auto(GStrv) lines = g_strsplit(wrapped->str, "\n", -1);
    for (char **line = lines; *line; line++)
        svg_text(body, SVG_MARGIN, y += SVG_LINE_HEIGHT, "", *line);
    return y;
}

static double put_remarks(GString *body, double y, const struct table *table, enum remark_kind kind)
{
    for (struct remarks each = {table, kind}; remarks_next(&each);)
        y = put_paragraph(body, y, each.text);
    return y;
}

double svg_caption(GString *body, double y, const struct table *table, const char *last)
{
    static const enum remark_kind kinds[] = {REMARK_HEADING, REMARK_WARNING, REMARK_FINDING};
    double below_key = put_remarks(body, y, table, REMARK_DETAIL);
    y = below_key > y ? below_key + SVG_MARGIN : y;
    g_string_append(body, "<g id=\"caption\" font-size=\"7.5\">\n");
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        y = put_remarks(body, y, table, kinds[k]);
    if (last)
        y = put_paragraph(body, y, last);
    g_string_append(body, "</g>\n");
    return y;
}

void svg_write(const GString *body, double bottom, FILE *out)
{
    int height = (int)ceil(bottom) + SVG_MARGIN;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%dpt\" height=\"%dpt\" "
            "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"8\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n",
            SVG_WIDTH, height, SVG_WIDTH, height, body->str);
}
