/* A first pass reads the header and learns how numbers are written. A second one takes the counts.
 */
#include "host/import/sheet.h"

#include "host/base/error.h"

/* What a column has shown so far. */
struct reading {
    struct sheet_event event;
    uint64_t sample_sum;
    char *problem; /* with its first bad cell */
    bool has_percentages, has_numerals;
    const char *key;
    uint32_t open_block; /* the line of a label with counts, until an instruction has some */
};

struct parser {
    struct sheet *sheet;
    struct reading *readings;
    uint32_t column_count, address_column, header_line, area;
};

static bool read_header(struct parser *parser, const struct sheet_line *line, GError **error)
{
    struct sheet *sheet = parser->sheet;
    parser->header_line = line->number;
    parser->column_count = line->count;
    parser->readings = g_new0(struct reading, line->count);
    sheet->columns = g_new(struct sheet_column, line->count);
    if (!sheet_columns_read(line, sheet->columns, sheet->strings, error))
        return false;
    for (uint32_t i = 0; i < line->count; i++)
        if (sheet->columns[i].role == COLUMN_ADDRESS)
            parser->address_column = i;
    return true;
}

static bool learn_row(const struct sheet_line *line, void *context, GError **error)
{
    struct parser *parser = context;
    if (!parser->header_line)
        return read_header(parser, line, error);
    if ((parser->area += parser->column_count) > SHEET_AREA_LIMIT)
        return error_fail(error, "a table may have at most %d cells", SHEET_AREA_LIMIT);
    for (uint32_t i = 0; i < MIN(line->count, parser->column_count); i++)
        if (parser->sheet->columns[i].role >= COLUMN_EVENTS)
            sheet_number_learn(&parser->sheet->columns[i].style, line->cells[i]);
    return true;
}

/* One column with 1.600.000 shows what 400.000 is in the others. */
static void share_grouping(struct parser *parser)
{
    struct sheet_column *columns = parser->sheet->columns;
    unsigned grouping = 0;
    for (uint32_t i = 0; i < parser->column_count; i++)
        grouping |= columns[i].style.grouping;
    for (uint32_t i = 0; i < parser->column_count; i++)
        if (!columns[i].style.exponent)
            columns[i].style.grouping |= grouping & ~columns[i].style.decimal;
}

static bool starts_with_word(const char *cell, const char *word)
{
    return g_ascii_strncasecmp(cell, word, strlen(word)) == 0 &&
           !g_ascii_isalpha(cell[strlen(word)]);
}

static bool is_label(const struct parser *parser, const struct sheet_line *line)
{
    for (uint32_t i = 0; i < MIN(line->count, parser->column_count); i++) {
        const char *cell = line->cells[i];
        bool is_assembly = parser->sheet->columns[i].role == COLUMN_ASSEMBLY;
        bool ends_in_colon = g_str_has_suffix(cell, ":");
        bool is_block = starts_with_word(cell, "block") && cell[strlen("block")] == ' ' &&
                        g_ascii_isdigit(cell[strlen("block ")]);
        if (is_assembly ? is_block || ends_in_colon
                        : is_block && (ends_in_colon || i == parser->address_column))
            return true;
    }
    return false;
}

static bool is_total(const struct sheet_line *line)
{
    static const char *const words[] = {"total", "totals", "sum", "subtotal", "grand total"};
    for (uint32_t i = 0; i < line->count; i++)
        for (size_t word = 0; word < G_N_ELEMENTS(words); word++)
            if (starts_with_word(line->cells[i], words[word]))
                return true;
    return false;
}

static bool check_same_header(const struct parser *parser, const struct sheet_line *line,
                              GError **error)
{
    bool is_same = line->count == parser->column_count;
    for (uint32_t i = 0; is_same && i < line->count; i++)
        is_same = g_ascii_strcasecmp(line->cells[i], parser->sheet->columns[i].title) == 0;
    return is_same || error_fail(error,
                                 "a second header, unlike that on line %u; give each table "
                                 "a file of its own",
                                 parser->header_line);
}

static bool has_figure(const struct parser *parser, const struct sheet_line *line, uint32_t column)
{
    const char *cell = sheet_cell(line, column);
    return parser->sheet->columns[column].role == COLUMN_EVENTS && g_ascii_isdigit(*cell) &&
           strpbrk(cell, "123456789");
}

/* A row with no address may be a note, a total or the header again, but may not hide counts. */
static bool pass_over(const struct parser *parser, const struct sheet_line *line, GError **error)
{
    for (uint32_t i = 0; i < line->count; i++)
        if (line->count > 1 && sheet_column_is_address(line->cells[i]))
            return check_same_header(parser, line, error);
    const char *cell = sheet_cell(line, parser->address_column);
    if (g_ascii_strncasecmp(cell, "0x", 2) == 0)
        return error_fail(error,
                          "'%.60s' is not an address; are the columns set apart as in the "
                          "header?",
                          cell);
    for (uint32_t i = 0; i < MIN(line->count, parser->column_count); i++)
        if (has_figure(parser, line, i) && !is_total(line))
            return *cell ? error_fail(error, "'%.60s' is not an address such as 0x401a2c", cell)
                         : error_fail(error, "the count %.40s has no address", line->cells[i]);
    return true;
}

/* A label's counts are the sum of its block, unless the block's own rows are missing. */
static bool end_block(struct parser *parser, GError **error)
{
    for (uint32_t i = 0; i < parser->column_count; i++)
        if (parser->readings[i].open_block && !parser->readings[i].problem)
            return error_fail(error,
                              "the block of line %u has counts, but none of its instructions has; "
                              "expand all blocks before exporting",
                              parser->readings[i].open_block);
    return true;
}

static bool begin_block(struct parser *parser, const struct sheet_line *line, GError **error)
{
    if (!end_block(parser, error))
        return false;
    for (uint32_t i = 0; i < parser->column_count; i++) {
        uint64_t value;
        if (has_figure(parser, line, i) &&
            sheet_number_parse(&parser->sheet->columns[i].style, line->cells[i], &value, NULL))
            parser->readings[i].open_block = line->number;
    }
    return true;
}

static bool parse_cell(const struct parser *parser, const struct sheet_line *line,
                       const struct sheet_column *column, uint64_t *value, GError **error)
{
    const char *cell = sheet_cell(line, column - parser->sheet->columns);
    if (sheet_number_parse(&column->style, cell, value, error))
        return true;
    g_prefix_error(error, "'%.60s' in column '%.80s' ", cell, column->title);
    return false;
}

static bool add_count(struct parser *parser, const struct sheet_line *line, uint32_t index,
                      GError **error)
{
    const struct sheet_column *column = &parser->sheet->columns[index];
    struct reading *reading = &parser->readings[index];
    struct sheet_count count = {.row = parser->sheet->rows->len - 1};
    if (!parse_cell(parser, line, column, &count.events, error) ||
        (column->samples && !parse_cell(parser, line, column->samples, &count.samples, error)))
        return false;
    if (column->samples && !count.events != !count.samples)
        return error_fail(error, "only one of the columns '%.80s' and '%.80s' is 0", column->title,
                          column->samples->title);
    if (!count.events)
        return true;
    reading->event.sum += count.events;
    reading->sample_sum += count.samples;
    if (MAX(reading->event.sum, reading->sample_sum) > SHEET_COUNT_LIMIT)
        return error_fail(error, "column '%.80s' adds up to more than 10^18", column->title);
    if (!reading->event.counts)
        reading->event.counts = g_array_new(false, false, sizeof count);
    g_array_append_val(reading->event.counts, count);
    reading->open_block = 0;
    return true;
}

/* A bad cell is only noted, since the column may turn out to hold no counts at all. */
static void read_count(struct parser *parser, const struct sheet_line *line, uint32_t index)
{
    struct reading *reading = &parser->readings[index];
    const char *cell = sheet_cell(line, index);
    reading->has_numerals |= g_ascii_isdigit(*cell);
    g_autoptr(GError) error = NULL;
    if (add_count(parser, line, index, &error) || reading->problem)
        return;
    reading->problem = g_strdup_printf("line %u: %s", line->number, error->message);
    reading->has_percentages = g_str_has_suffix(cell, "%");
}

static bool check_key(struct parser *parser, const char *cell, uint32_t index, GError **error)
{
    struct reading *reading = &parser->readings[index];
    if (!*cell || g_ascii_isdigit(*cell))
        return true;
    if (!reading->key)
        reading->key = g_string_chunk_insert(parser->sheet->strings, cell);
    return g_ascii_strcasecmp(reading->key, cell) == 0 ||
           error_fail(error,
                      "column '%.80s' has '%.80s' here and '%.80s' above; keep the rows of one",
                      parser->sheet->columns[index].title, cell, reading->key);
}

static bool read_row(const struct sheet_line *line, void *context, GError **error)
{
    struct parser *parser = context;
    struct sheet *sheet = parser->sheet;
    struct sheet_row row = {.line = line->number};
    bool has_address = sheet_address_parse(sheet_cell(line, parser->address_column), &row.address);
    if (line->number == parser->header_line || (!has_address && *line->cells[0] == '#'))
        return true;
    if (is_label(parser, line))
        return begin_block(parser, line, error);
    if (!has_address)
        return pass_over(parser, line, error);
    if (line->count > parser->column_count)
        return error_fail(error,
                          "%u cells, but the header has %u; a cell that holds the delimiter, as "
                          "\"1,600,000\" may, needs quotation marks",
                          line->count, parser->column_count);

    g_array_append_val(sheet->rows, row);
    for (uint32_t i = 0; i < parser->column_count; i++) {
        if (sheet->columns[i].is_key && !check_key(parser, sheet_cell(line, i), i, error))
            return false;
        if (sheet->columns[i].role == COLUMN_EVENTS)
            read_count(parser, line, i);
    }
    return true;
}

/* Keeps the columns of counts. One with no count in it, such as a share or a remark, is left out;
 * one with counts and a bad cell is an error. */
static bool collect_events(struct parser *parser, GError **error)
{
    struct sheet *sheet = parser->sheet;
    const char *excuse = NULL;
    for (uint32_t i = 0; i < parser->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        struct reading *reading = &parser->readings[i];
        struct sheet_event event = {column, reading->event.counts, reading->event.sum};
        if (reading->problem && (event.sum || (column->is_declared && !reading->has_percentages)))
            return error_fail(error, "%s", reading->problem);
        if (reading->problem) {
            excuse = excuse ?: reading->problem;
            if (column->is_declared || (reading->has_numerals && !reading->has_percentages))
                g_ptr_array_add(sheet->notices, g_strdup(reading->problem));
        } else if (column->role == COLUMN_EVENTS &&
                   (column->is_declared || reading->has_numerals)) {
            event.counts = g_steal_pointer(&reading->event.counts)
                               ?: g_array_new(false, false, sizeof(struct sheet_count));
            g_array_append_val(sheet->events, event);
        }
    }
    if (!sheet->rows->len)
        return error_fail(error, "line %u: no row with an address follows this header",
                          parser->header_line);
    if (sheet->events->len)
        return true;
    return excuse ? error_fail(error, "%s", excuse)
                  : error_fail(error, "line %u: no column holds event counts", parser->header_line);
}

static void clear_event(void *event)
{
    g_array_unref(((struct sheet_event *)event)->counts);
}

struct sheet *sheet_parse(const void *bytes, size_t size, GError **error)
{
    AUTO(sheet_text) *text = sheet_text_open(bytes, size, error);
    if (!text)
        return NULL;
    AUTO(sheet) *sheet = g_new0(struct sheet, 1);
    sheet->rows = g_array_new(false, false, sizeof(struct sheet_row));
    sheet->events = g_array_new(false, false, sizeof(struct sheet_event));
    g_array_set_clear_func(sheet->events, clear_event);
    sheet->notices = g_ptr_array_new_with_free_func(g_free);
    sheet->strings = g_string_chunk_new(1024);

    struct parser parser = {.sheet = sheet};
    bool is_read = sheet_text_read(text, learn_row, &parser, error);
    if (is_read) {
        share_grouping(&parser);
        is_read = sheet_text_read(text, read_row, &parser, error) && end_block(&parser, error) &&
                  collect_events(&parser, error);
    }
    for (uint32_t i = 0; i < parser.column_count; i++) {
        g_clear_pointer(&parser.readings[i].event.counts, g_array_unref);
        g_free(parser.readings[i].problem);
    }
    g_free(parser.readings);
    return is_read ? g_steal_pointer(&sheet) : NULL;
}

void sheet_free(struct sheet *sheet)
{
    if (!sheet)
        return;
    g_array_unref(sheet->rows);
    g_array_unref(sheet->events);
    g_ptr_array_unref(sheet->notices);
    g_free(sheet->columns);
    g_string_chunk_free(sheet->strings);
    g_free(sheet);
}
