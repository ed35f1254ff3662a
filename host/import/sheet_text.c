#include "host/import/sheet_text.h"

#include <csv.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/import/sheet_columns.h"
#include "host/import/sheet_numbers.h"

#define OPEN_QUOTE "a quotation mark is not closed"

struct sheet_text {
    char *converted;
    const char *start, *end;
    uint32_t first_line;
    char delimiter;
};

struct reader {
    sheet_visitor *visit;
    void *context;
    GError *error;
    GStringChunk *strings;
    struct sheet_line line;
    uint32_t cell_count;
};

/* The length of the space that `at` begins with, or 0. Spreadsheets group digits with no-break and
 * thin spaces. A byte 0xa0 that continues no UTF-8 character is Latin-1's no-break space. */
static size_t space_at(const char *at, char previous)
{
    static const char *const wide[] = {"\u00a0", "\u202f", "\u2009", "\ufeff"};
    if (g_ascii_isspace(*at) || (*at == '\xa0' && !(previous & 0x80)))
        return 1;
    for (size_t i = 0; *at & 0x80 && i < G_N_ELEMENTS(wide); i++)
        if (g_str_has_prefix(at, wide[i]))
            return strlen(wide[i]);
    return 0;
}

static char *tidy(char *cell)
{
    char *out = cell, previous = ' ';
    for (const char *at = cell; *at;) {
        size_t space = space_at(at, previous);
        if (!space || previous != ' ')
            previous = *out++ = space ? ' ' : *at;
        at += space ?: 1;
    }
    out[out > cell && previous == ' ' ? -1 : 0] = '\0';
    return cell;
}

/* A cell may have several lines, but one with addresses on them has swallowed other rows. */
static bool holds_rows(const char *cell, size_t size)
{
    const char *second_line = memchr(cell, '\n', size) ?: memchr(cell, '\r', size);
    return second_line && memmem(second_line, cell + size - second_line, "0x", 2);
}

static void end_cell(void *bytes, size_t size, void *context)
{
    struct reader *reader = context;
    uint32_t column = reader->cell_count++;
    if (reader->error)
        return;
    if (size > SHEET_CELL_LIMIT || (size && column >= SHEET_COLUMN_LIMIT)) {
        error_fail(&reader->error, "more than %d columns, or a cell of more than %d bytes",
                   SHEET_COLUMN_LIMIT, SHEET_CELL_LIMIT);
    } else if (size && holds_rows(bytes, size)) {
        error_fail(&reader->error, OPEN_QUOTE);
    } else if (column < SHEET_COLUMN_LIMIT) {
        reader->line.cells[column] =
            size ? tidy(g_string_chunk_insert_len(reader->strings, bytes, (gssize)size)) : "";
        if (*reader->line.cells[column])
            reader->line.count = column + 1;
    }
}

static void end_row(G_GNUC_UNUSED int terminator, void *context)
{
    struct reader *reader = context;
    if (reader->line.count && !reader->error)
        reader->visit(&reader->line, reader->context, &reader->error);
    reader->line.count = reader->cell_count = 0;
    g_string_chunk_clear(reader->strings);
}

/* Lines end in LF, CRLF or CR. */
static const char *after_line(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    if (end - at >= 2 && at[0] == '\r' && at[1] == '\n')
        return at + 2;
    return at < end ? at + 1 : end;
}

bool sheet_text_read(const struct sheet_text *text, sheet_visitor *visit, void *context,
                     GError **error)
{
    struct reader reader = {visit, context, .strings = g_string_chunk_new(4096)};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, text->delimiter);
    csv_set_blk_size(&parser, SHEET_CELL_LIMIT);
    uint32_t number = text->first_line;
    for (const char *at = text->start, *next; at < text->end && !reader.error; at = next) {
        next = after_line(at, text->end);
        if (!reader.cell_count && !parser.entry_pos)
            reader.line.number = number;
        number++;
        csv_parse(&parser, at, next - at, end_cell, end_row, &reader);
        if (parser.entry_pos > SHEET_CELL_LIMIT)
            break;
    }
    csv_parse(&parser, "\n", 1, end_cell, end_row, &reader);
    if (!reader.error && (reader.cell_count || parser.entry_pos)) {
        /* The search for the header, which reads single lines, must see the cells even so. */
        csv_fini(&parser, end_cell, end_row, &reader);
        g_clear_error(&reader.error);
        error_fail(&reader.error, OPEN_QUOTE);
    }
    csv_free(&parser);
    g_string_chunk_free(reader.strings);
    if (reader.error)
        g_propagate_prefixed_error(error, reader.error, "line %u: ", reader.line.number);
    return !reader.error;
}

static bool spot_header(const struct sheet_line *line, void *context, G_GNUC_UNUSED GError **error)
{
    for (uint32_t i = 0; i < line->count; i++)
        *(bool *)context |= line->count > 1 && sheet_column_is_address(line->cells[i]);
    return true;
}

static bool spot_address(const struct sheet_line *line, void *context, G_GNUC_UNUSED GError **error)
{
    struct sheet_address address;
    for (uint32_t i = 0; i < line->count; i++)
        *(bool *)context |= line->count > 1 && sheet_address_parse(line->cells[i], &address);
    return true;
}

static bool line_holds(struct sheet_text line, sheet_visitor *spot)
{
    bool found = false;
    line.end = MIN(line.end - line.start, SHEET_CELL_LIMIT * 4) + line.start;
    line.end = after_line(line.start, line.end);
    sheet_text_read(&line, spot, &found, NULL);
    return found;
}

/* A title may mention addresses too, so the header is the last such line before the data. */
static bool find_header(struct sheet_text *text)
{
    struct sheet_text line = *text;
    for (; line.start < line.end && line.first_line <= SHEET_TITLE_LINE_LIMIT + 1;
         line.first_line++, line.start = after_line(line.start, line.end)) {
        line.delimiter = text->delimiter;
        if (line.delimiter && line_holds(line, spot_address))
            break;
        for (const char *delimiter = "\t;,|"; *delimiter; delimiter++) {
            line.delimiter = *delimiter;
            if (line_holds(line, spot_header))
                *text = line;
        }
    }
    return text->delimiter;
}

/* Not iconv, whose modules the relocatable archive could find only through the environment. */
static char *from_utf16(const char *bytes, size_t *size)
{
    g_autofree gunichar2 *units = g_memdup2(bytes, *size);
    glong count = (glong)(*size / sizeof *units), taken = 0, length = 0;
    if (units[0] != 0xfeff)
        swab(bytes, units, (ssize_t)*size);
    g_autofree char *text = g_utf16_to_utf8(units, count, &taken, &length, NULL);
    bool is_whole = taken * sizeof *units == *size;
    *size = length;
    return is_whole ? g_steal_pointer(&text) : NULL;
}

static bool decode(struct sheet_text *text, const char *bytes, size_t size, GError **error)
{
    if (size > SHEET_SIZE_LIMIT)
        return error_fail(error, "a table may have at most %d MiB", SHEET_SIZE_LIMIT >> 20);
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        bytes = text->converted = from_utf16(bytes, &size);
        if (!bytes)
            return error_fail(error, "the table is not valid UTF-16");
    }
    if (!size || memchr(bytes, '\0', size))
        return error_fail(error, "not a text table; save it as CSV or TSV");
    size_t mark = size >= 3 && memcmp(bytes, "\ufeff", 3) == 0 ? 3 : 0;
    text->start = bytes + mark;
    text->end = bytes + size;
    text->first_line = 1;
    return true;
}

struct sheet_text *sheet_text_open(const void *bytes, size_t size, GError **error)
{
    AUTO(sheet_text) *text = g_new0(struct sheet_text, 1);
    if (!decode(text, bytes, size, error))
        return NULL;
    if (find_header(text))
        return g_steal_pointer(&text);
    error_fail(error,
               "none of the first %d lines is a header such as `Address,EVENT`, with commas, "
               "semicolons or tabs between its columns",
               SHEET_TITLE_LINE_LIMIT);
    return NULL;
}

void sheet_text_free(struct sheet_text *text)
{
    if (text)
        g_free(text->converted);
    g_free(text);
}
