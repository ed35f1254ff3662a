#include "kernels/matrix_market.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_WORDS = 5,
    MAX_VALUE_LENGTH = 127,
    MAX_QUOTED_LENGTH = 40,
    FREE_DIMENSION = 1 << 20,
    DIMENSION_PER_ENTRY = 16,
    SHORTEST_ENTRY = sizeof "\n1 1" - 1,
};
#define MAX_VALUE 1e250

enum field { FIELD_REAL, FIELD_INTEGER, FIELD_PATTERN };
enum symmetry { GENERAL, SYMMETRIC, SKEW_SYMMETRIC };

static const char *const field_names[] = {"real", "integer", "pattern", NULL};
static const char *const symmetry_names[] = {"general", "symmetric", "skew-symmetric", NULL};

struct word {
    const char *text;
    size_t length;
};

struct parser {
    const char *next, *end;
    size_t line;
    struct word words[MAX_WORDS]; /* the first ones of the current line */
    size_t word_count;
    enum field field;
    enum symmetry symmetry;
    size_t declared;
    bool seen_lower, seen_upper;
    char quoted[MAX_QUOTED_LENGTH + 1];
    struct failure *failure;
};

__attribute__((format(printf, 2, 3))) static void describe(struct parser *parser,
                                                           const char *format, ...)
{
    char *message = parser->failure->message;
    size_t room = sizeof parser->failure->message;
    int used = snprintf(message, room, "line %zu: ", parser->line ? parser->line : 1);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + used, room - used, format, arguments);
    va_end(arguments);
}

#define fail(parser, ...) (describe(parser, __VA_ARGS__), false)

/* A word of the current line, made safe to print. Valid until the next call. */
static const char *quote(struct parser *parser, int position)
{
    struct word word = parser->words[position];
    size_t length = word.length < MAX_QUOTED_LENGTH ? word.length : MAX_QUOTED_LENGTH;

    for (size_t i = 0; i < length; i++)
        parser->quoted[i] = isprint((unsigned char)word.text[i]) ? word.text[i] : '?';
    parser->quoted[length] = '\0';
    return parser->quoted;
}

static bool skip(struct parser *parser, const char *prefix)
{
    size_t length = strlen(prefix);
    if ((size_t)(parser->end - parser->next) < length || memcmp(parser->next, prefix, length) != 0)
        return false;
    parser->next += length;
    return true;
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool in_line(const struct parser *parser)
{
    return parser->next < parser->end && *parser->next != '\n' && *parser->next != '\r';
}

static void split_line(struct parser *parser, bool drop_comment)
{
    bool in_comment = false;

    parser->line++;
    while (in_line(parser)) {
        const char *start = parser->next++;
        in_comment |= drop_comment && *start == '%';
        if (in_comment || is_blank(*start))
            continue;
        while (in_line(parser) && !is_blank(*parser->next))
            parser->next++;
        if (parser->word_count < MAX_WORDS)
            parser->words[parser->word_count] = (struct word){start, parser->next - start};
        parser->word_count++;
    }
    skip(parser, "\r");
    skip(parser, "\n");
}

/* Moves to the next line that has words. False at the end of the text. */
static bool next_line(struct parser *parser, bool drop_comments)
{
    parser->word_count = 0;
    while (!parser->word_count && parser->next < parser->end)
        split_line(parser, drop_comments);
    return parser->word_count > 0;
}

static bool word_is(struct word word, const char *text)
{
    return word.length == strlen(text) && strncasecmp(word.text, text, word.length) == 0;
}

static int find_word(struct word word, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (word_is(word, names[i]))
            return i;
    return -1;
}

static bool parse_encoding(struct parser *parser)
{
    if (skip(parser, "\x1f\x8b"))
        return fail(parser, "the file is compressed with gzip; unpack it first");
    if (skip(parser, "\xff\xfe") || skip(parser, "\xfe\xff"))
        return fail(parser, "the file is UTF-16; save it as UTF-8 or ASCII");
    skip(parser, "\xef\xbb\xbf");
    return true;
}

static bool parse_banner(struct parser *parser)
{
    const struct word *words = parser->words;

    if (!next_line(parser, false))
        return fail(parser, "the file is empty");
    /* A banner that was written with printf has often lost a percent sign. */
    if (!word_is(words[0], "%%MatrixMarket") && !word_is(words[0], "%MatrixMarket"))
        return fail(parser, "not a Matrix Market file: it starts with '%s', not %%%%MatrixMarket",
                    quote(parser, 0));
    if (parser->word_count != 5 || !word_is(words[1], "matrix"))
        return fail(parser, "expected '%%%%MatrixMarket matrix coordinate FIELD SYMMETRY'");
    if (!word_is(words[2], "coordinate"))
        return fail(parser, "the format must be coordinate, not '%s'", quote(parser, 2));

    int field = find_word(words[3], field_names), symmetry = find_word(words[4], symmetry_names);
    if (field < 0)
        return fail(parser, "the field must be real, integer or pattern, not '%s'",
                    quote(parser, 3));
    if (symmetry < 0)
        return fail(parser, "the symmetry must be general, symmetric or skew-symmetric, not '%s'",
                    quote(parser, 4));
    if (field == FIELD_PATTERN && symmetry == SKEW_SYMMETRIC)
        return fail(parser, "a pattern has no signs, so it cannot be skew-symmetric");
    parser->field = field;
    parser->symmetry = symmetry;
    return true;
}

static bool parse_count(struct parser *parser, int position, const char *what, size_t least,
                        size_t most, size_t *count)
{
    struct word word = parser->words[position];
    size_t digits = 0;

    *count = 0;
    while (digits < word.length && isdigit((unsigned char)word.text[digits]) && *count <= most)
        *count = *count * 10 + (word.text[digits++] - '0');
    if (digits < word.length || *count < least || *count > most)
        return fail(parser, "the %s must be a whole number from %zu to %zu, not '%s'", what, least,
                    most, quote(parser, position));
    return true;
}

static bool parse_sizes(struct parser *parser, struct matrix_market *matrix)
{
    if (!next_line(parser, true) || parser->word_count != 3)
        return fail(parser, "expected the sizes, as 'ROWS COLUMNS ENTRIES'");
    if (!parse_count(parser, 0, "row count", 1, INT32_MAX, &matrix->rows) ||
        !parse_count(parser, 1, "column count", 1, INT32_MAX, &matrix->columns) ||
        !parse_count(parser, 2, "entry count", 0, INT32_MAX, &parser->declared))
        return false;
    if (parser->symmetry != GENERAL && matrix->rows != matrix->columns)
        return fail(parser, "a %s matrix must be square, not %zu x %zu",
                    symmetry_names[parser->symmetry], matrix->rows, matrix->columns);

    size_t most = FREE_DIMENSION + DIMENSION_PER_ENTRY * parser->declared;
    if (matrix->rows > most || matrix->columns > most)
        return fail(parser, "%zu x %zu is too empty: %zu entries allow %zu rows and columns",
                    matrix->rows, matrix->columns, parser->declared, most);
    return true;
}

/* Room for what the text can hold, whatever it declares. */
static bool allocate_entries(struct parser *parser, struct matrix_market *matrix)
{
    size_t possible = (size_t)(parser->end - parser->next + 1) / SHORTEST_ENTRY;
    size_t stored = parser->declared < possible ? parser->declared : possible;
    size_t capacity = parser->symmetry == GENERAL ? stored : 2 * stored;

    matrix->entries = malloc((capacity + 1) * sizeof *matrix->entries);
    return matrix->entries || fail(parser, "not enough memory for %zu entries", stored);
}

static bool parse_value(struct parser *parser, double *value)
{
    struct word word = parser->words[2];
    char number[MAX_VALUE_LENGTH + 1], *end = NULL;

    if (word.length > MAX_VALUE_LENGTH)
        return fail(parser, "the value is longer than %d characters", MAX_VALUE_LENGTH);
    /* Fortran writes the exponent of a double with a D. */
    for (size_t i = 0; i < word.length; i++)
        number[i] = word.text[i] == 'D' || word.text[i] == 'd' ? 'e' : word.text[i];
    number[word.length] = '\0';
    *value = strtod(number, &end);
    if (end != number + word.length || strpbrk(number, "xX"))
        return fail(parser, "the value '%s' is not a number like -1.5 or 2e3", quote(parser, 2));
    if (!(fabs(*value) <= MAX_VALUE))
        return fail(parser, "the value '%s' is not within +-%g", quote(parser, 2), MAX_VALUE);
    if (parser->field == FIELD_INTEGER && *value != floor(*value))
        return fail(parser, "the value '%s' is no integer, though the first line says so",
                    quote(parser, 2));
    return true;
}

/* The format asks for the lower triangle. The upper one is as clear, but a mixture may be a full
 * matrix under the wrong banner, which mirroring would double. */
static bool mirror_entry(struct parser *parser, struct matrix_market *matrix,
                         struct matrix_market_entry entry)
{
    bool skew = parser->symmetry == SKEW_SYMMETRIC;

    if (entry.row == entry.column)
        return !skew || entry.value == 0 ||
               fail(parser, "a skew-symmetric matrix has only zeros on its diagonal");
    parser->seen_lower |= entry.row > entry.column;
    parser->seen_upper |= entry.row < entry.column;
    if (parser->seen_lower && parser->seen_upper)
        return fail(parser, "entries on both sides of the diagonal; list one triangle, or declare "
                            "the matrix general");
    matrix->entries[matrix->count++] =
        (struct matrix_market_entry){entry.column, entry.row, skew ? -entry.value : entry.value};
    return true;
}

static bool parse_entry(struct parser *parser, struct matrix_market *matrix)
{
    bool has_value = parser->field != FIELD_PATTERN;
    size_t row = 0, column = 0;
    double value = 1;

    if (parser->word_count != (has_value ? 3U : 2U))
        return fail(parser, "expected 'ROW COLUMN%s', found %zu field%s", has_value ? " VALUE" : "",
                    parser->word_count, parser->word_count == 1 ? "" : "s");
    if (!parse_count(parser, 0, "row", 1, matrix->rows, &row) ||
        !parse_count(parser, 1, "column", 1, matrix->columns, &column) ||
        (has_value && !parse_value(parser, &value)))
        return false;

    struct matrix_market_entry entry = {(int32_t)row - 1, (int32_t)column - 1, value};
    matrix->entries[matrix->count++] = entry;
    return parser->symmetry == GENERAL || mirror_entry(parser, matrix, entry);
}

static bool parse_entries(struct parser *parser, struct matrix_market *matrix)
{
    for (size_t found = 0; found < parser->declared; found++) {
        if (!next_line(parser, true))
            return fail(parser, "the file ends after %zu of its %zu entries", found,
                        parser->declared);
        if (!parse_entry(parser, matrix))
            return false;
    }
    if (next_line(parser, true))
        return fail(parser, "more than the %zu entries declared", parser->declared);
    return true;
}

bool matrix_market_parse(struct matrix_market *matrix, const char *text, size_t length,
                         struct failure *failure)
{
    struct parser parser = {.next = text, .end = text + length, .failure = failure};

    *matrix = (struct matrix_market){0};
    if (parse_encoding(&parser) && parse_banner(&parser) && parse_sizes(&parser, matrix) &&
        allocate_entries(&parser, matrix) && parse_entries(&parser, matrix))
        return true;
    free(matrix->entries);
    *matrix = (struct matrix_market){0};
    return false;
}
