#include "host/render/terminal.h"

#include <inttypes.h>
#include <sys/ioctl.h>

#include "host/render/shorten.h"

struct terminal terminal_of(FILE *out)
{
    struct winsize size = {0};
    if (ioctl(fileno(out), TIOCGWINSZ, &size) < 0)
        return (struct terminal){.out = out};
    const char *no_colour = g_getenv("NO_COLOR");
    return (struct terminal){out, size.ws_col ?: TERMINAL_USUAL_WIDTH,
                             !(no_colour && *no_colour) &&
                                 g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

/* Later lines start under the first word; in an indented text, under that after its label. */
static size_t margin_of(const char *text)
{
    size_t indent = strspn(text, " "), label = indent + strcspn(text + indent, " ");
    return indent && text[label - 1] == ':' ? label + strspn(text + label, " ") : indent;
}

void terminal_wrap(GString *text, unsigned width)
{
    size_t margin = MIN(margin_of(text->str), width / 2), line = 0, space = 0;
    for (size_t at = margin; at < text->len; at++) {
        if (text->str[at] == ' ')
            space = at;
        if (space && at - line >= width) {
            text->str[space] = '\n';
            line = space + 1;
            for (size_t i = 0; i < margin; i++, at++)
                g_string_insert_c(text, (gssize)line, ' ');
            space = 0;
        }
    }
}

static void write_remark(const struct terminal *terminal, const struct remark *remark)
{
    static const char *const styles[] = {[REMARK_HEADING] = "0",
                                         [REMARK_FINDING] = "1",
                                         [REMARK_DETAIL] = "0",
                                         [REMARK_NOTE] = "0",
                                         [REMARK_WARNING] = "33"};
    g_autofree char *whole = text_printable(remark->text);
    bool is_cut = terminal->width && remark->kind == REMARK_DETAIL;
    g_autofree char *cut = shorten_end(whole, is_cut ? terminal->width : SIZE_MAX);
    g_autoptr(GString) text = g_string_new(cut);
    if (terminal->width && !is_cut)
        terminal_wrap(text, terminal->width);
    if (terminal->has_colour)
        fprintf(terminal->out, "\033[%sm%s\033[0m\n", styles[remark->kind], text->str);
    else
        fprintf(terminal->out, "%s\n", text->str);
}

void terminal_remarks(const struct terminal *terminal, const struct table *table,
                      enum remark_kind kind, bool is_apart)
{
    for (struct remarks each = {table, kind}; remarks_next(&each); is_apart = false) {
        if (is_apart || (kind == REMARK_NOTE && each.text[0] != ' '))
            fputc('\n', terminal->out);
        write_remark(terminal, &(struct remark){kind, each.text});
    }
}

void terminal_lead(const struct terminal *terminal, const struct table *table)
{
    unsigned counts[REMARK_WARNING + 1] = {0};
    for (guint i = 0; i < table->remarks->len; i++)
        counts[g_array_index(table->remarks, struct remark, i).kind]++;
    bool has_heading = counts[REMARK_HEADING] || counts[REMARK_WARNING];
    terminal_remarks(terminal, table, REMARK_HEADING, false);
    terminal_remarks(terminal, table, REMARK_WARNING, false);
    terminal_remarks(terminal, table, REMARK_FINDING, has_heading);
    if ((has_heading || counts[REMARK_FINDING]) && table_row_count(table))
        fputc('\n', terminal->out);
}

struct figure terminal_figure(struct cell cell)
{
    struct figure figure = {"-"};
    switch (cell.type) {
    case CELL_COUNT:
        return text_count(cell.integer);
    case CELL_DURATION:
        return text_duration((double)cell.integer);
    case CELL_SHARE:
        return text_percent(cell.real);
    case CELL_FINE_SHARE:
        g_snprintf(figure.chars, sizeof figure.chars, cell.real < 0.01 ? "%.2g%%" : "%.1f%%",
                   100 * cell.real);
        break;
    case CELL_FLAG:
        g_strlcpy(figure.chars, cell.integer ? "yes" : "no", sizeof figure.chars);
        break;
    case CELL_ID:
        g_snprintf(figure.chars, sizeof figure.chars, "%" PRIu64, cell.integer);
        break;
    case CELL_ADDRESS:
        g_snprintf(figure.chars, sizeof figure.chars, "0x%" PRIx64, cell.integer);
        break;
    case CELL_REAL:
        g_snprintf(figure.chars, sizeof figure.chars, "%.4g", cell.real);
        break;
    default:
        break;
    }
    return figure;
}
