#include "host/import/sheet_numbers.h"

#include "host/base/error.h"

enum { DIGIT_LIMIT = 48, EXPONENT_LIMIT = 99, GROUP = 3 };

/* Runs of digits, with a mark between each two. */
struct numeral {
    char digits[DIGIT_LIMIT + 1];
    uint8_t lengths[DIGIT_LIMIT];
    char marks[DIGIT_LIMIT]; /* the one before each run */
    int runs, exponent;
    bool has_exponent;
    const char *unit;
};

bool sheet_address_parse(const char *text, struct sheet_address *address)
{
    enum { HEX_DIGIT_LIMIT = 16 };
    bool has_prefix = g_ascii_strncasecmp(text, "0x", 2) == 0;
    const char *digits = has_prefix ? text + 2 : text;
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    const char *suffix = digits + length;
    bool is_word = !has_prefix && strcspn(digits, "0123456789") >= length;
    if (!length || length > HEX_DIGIT_LIMIT || is_word ||
        (*suffix && (suffix[1] || !strchr("hH:", *suffix))))
        return false;
    char *end;
    address->hex = g_ascii_strtoull(digits, NULL, 16);
    address->decimal = g_ascii_strtoull(text, &end, 10);
    address->may_be_decimal = !*end;
    return true;
}

int sheet_time_exponent(const char *unit)
{
    static const struct {
        const char *name;
        int exponent;
    } units[] = {{"s", 9},    {"sec", 9}, {"seconds", 9}, {"ms", 6}, {"msec", 6}, {"us", 3},
                 {"usec", 3}, {"µs", 3},  {"μs", 3},      {"ns", 0}, {"nsec", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(unit, units[i].name) == 0)
            return units[i].exponent;
    return -1;
}

/* Takes a mark that has a digit after it, or gives 0. */
static char take_mark(const char **text)
{
    bool is_curly = g_str_has_prefix(*text, "’");
    size_t length = is_curly ? strlen("’") : **text && strchr(",. '_", **text);
    if (!length || !g_ascii_isdigit((*text)[length]))
        return 0;
    *text += length;
    return is_curly ? '\'' : (*text)[-1];
}

static bool split(const char *text, struct numeral *numeral)
{
    *numeral = (struct numeral){0};
    text += *text == '+';
    size_t count = 0;
    char mark = 0;
    do {
        size_t length = strspn(text, "0123456789");
        if (!length || count + length > DIGIT_LIMIT)
            return false;
        memcpy(numeral->digits + count, text, length);
        numeral->marks[numeral->runs] = mark;
        numeral->lengths[numeral->runs++] = length;
        count += length;
        text += length;
    } while ((mark = take_mark(&text)));

    if (g_ascii_tolower(*text) == 'e') {
        char *end;
        int64_t exponent = g_ascii_strtoll(text + 1, &end, 10);
        numeral->exponent = (int)CLAMP(exponent, -EXPONENT_LIMIT, EXPONENT_LIMIT);
        numeral->has_exponent = end > text + 1;
        text = numeral->has_exponent ? end : text;
    }
    numeral->unit = text + (*text == ' ');
    return true;
}

static unsigned mark_bit(char mark)
{
    return mark == ',' ? MARK_COMMA : mark == '.' ? MARK_POINT : 0;
}

/* Whether the first `runs` are a whole number. India groups by two, up to the last three. */
static bool is_grouped(const struct numeral *numeral, int runs)
{
    if (runs == 1)
        return true;
    for (int i = 1; i < runs; i++) {
        bool may_be_pair = i < runs - 1 && numeral->marks[i] == ',';
        if (numeral->marks[i] != numeral->marks[1] ||
            (numeral->lengths[i] != GROUP && !(may_be_pair && numeral->lengths[i] == 2)))
            return false;
    }
    return numeral->lengths[0] <= GROUP && numeral->digits[0] != '0' && !numeral->has_exponent;
}

static bool has_fraction(const struct numeral *numeral)
{
    int last = numeral->runs - 1;
    return mark_bit(numeral->marks[last]) && is_grouped(numeral, last) &&
           (last == 1 || numeral->marks[last] != numeral->marks[1]);
}

void sheet_number_learn(struct number_style *style, const char *text)
{
    struct numeral numeral;
    if (!split(text, &numeral) || numeral.has_exponent ||
        is_grouped(&numeral, numeral.runs) == has_fraction(&numeral))
        return;
    if (has_fraction(&numeral))
        style->decimal |= mark_bit(numeral.marks[--numeral.runs]);
    if (numeral.runs > 1)
        style->grouping |= mark_bit(numeral.marks[1]);
}

/* For a numeral such as 1.600. Where nothing tells, events are whole and times are not. */
static bool settle(const struct number_style *style, unsigned mark, bool *is_fraction)
{
    *is_fraction = style->decimal & mark;
    if ((style->decimal | style->grouping) & mark)
        return !(style->decimal & style->grouping & mark);
    *is_fraction = style->exponent > 0;
    return mark == (*is_fraction ? MARK_POINT : MARK_COMMA) && (*is_fraction || !style->grouping);
}

static bool scale(const char *digits, int exponent, bool may_round, uint64_t *value, GError **error)
{
    int count = (int)strlen(digits), whole = count + exponent;
    *value = 0;
    for (int i = 0; i < whole; i++) {
        *value = *value * 10 + (i < count ? digits[i] - '0' : 0);
        if (*value > SHEET_COUNT_LIMIT)
            return error_fail(error, "is more than 10^18");
    }
    const char *fraction = digits + CLAMP(whole, 0, count);
    if (!may_round && fraction[strspn(fraction, "0")])
        return error_fail(error, "is not a whole number of events");
    *value += whole >= 0 && *fraction >= '5';
    return true;
}

bool sheet_number_parse(const struct number_style *style, const char *text, uint64_t *value,
                        GError **error)
{
    *value = 0;
    if (!*text || strcmp(text, "-") == 0 || g_ascii_strcasecmp(text, "n/a") == 0)
        return true;
    struct numeral numeral;
    if (!split(text, &numeral))
        return error_fail(error, *text == '-' ? "is negative" : "is not a number");
    int exponent = style->exponent;
    if (*numeral.unit == '%')
        return error_fail(error, "is a percentage; export the counts themselves");
    if (*numeral.unit && (!style->is_time || (exponent = sheet_time_exponent(numeral.unit)) < 0))
        return error_fail(error, "is not a plain number; write it out in full");

    int last = numeral.runs - 1;
    bool is_whole = is_grouped(&numeral, numeral.runs), is_fraction = has_fraction(&numeral);
    if (!is_whole && !is_fraction)
        return error_fail(error, "has digits that are not in groups of three");
    if (is_whole && is_fraction && !settle(style, mark_bit(numeral.marks[last]), &is_fraction))
        return error_fail(error,
                          "is ambiguous: '%c' could mark thousands or decimals; write the numbers "
                          "without thousands marks",
                          numeral.marks[last]);
    exponent += numeral.exponent - (is_fraction ? numeral.lengths[last] : 0);
    return scale(numeral.digits, exponent, style->is_time, value, error);
}
