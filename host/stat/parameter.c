#include "host/stat/parameter.h"

#include <math.h>

#include "host/base/error.h"
#include "host/base/text.h"

enum { NAME_LIMIT = 32, KIB = 1024 };

static bool has_unit(const char *text)
{
    uint64_t bytes;
    return text_read_size(text, &bytes) && !g_ascii_isdigit(text[strlen(text) - 1]);
}

static double number_in(const char *text)
{
    uint64_t bytes;
    if (text_read_size(text, &bytes))
        return (double)bytes;
    char *end;
    double number = g_ascii_strtod(text, &end);
    bool is_decimal = !text[strspn(text, G_CSET_DIGITS ".eE+-")];
    return *text && is_decimal && !*end && isfinite(number) ? number : NAN;
}

/* Takes the text over. */
static void add_value(struct parameter *parameter, char *text)
{
    double number = number_in(text);
    g_ptr_array_add(parameter->texts, text);
    g_array_append_val(parameter->numbers, number);
    parameter->is_numeric &= !isnan(number);
    parameter->is_size |= has_unit(text);
}

static char *spell(double number, bool with_unit)
{
    const char *unit = " KMG";
    for (; with_unit && unit[1] && number > 0 && fmod(number, KIB) == 0; unit++)
        number /= KIB;
    return g_strchomp(g_strdup_printf("%.15g%c", number, *unit));
}

static bool add_range(struct parameter *parameter, const char *item, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(.+?)\\.\\.(.+?)(?:([x*]|(?<!e)\\+)(.+))?$", item,
                                               G_REGEX_CASELESS, 0);
    bool has_step = *parts[3], adds = *parts[3] == '+';
    double first = number_in(parts[1]), last = number_in(parts[2]);
    double step = has_step ? number_in(parts[4]) : 2;
    if (!(first <= last && (adds ? step > 0 : step > 1 && first > 0)))
        return error_usage(error,
                           "--param %s: '%s' is no rising range. 4K..1M doubles, 1..100x1.5 "
                           "multiplies and 0..60+4 adds",
                           parameter->name, item);
    bool is_whole = first == floor(first) && (!adds || step == floor(step));
    bool with_unit = has_unit(parts[1]) || has_unit(parts[2]);
    double previous = NAN;
    for (unsigned i = 0;; i++) {
        double value = adds ? first + i * step : first * pow(step, i);
        value = is_whole ? round(value) : value;
        if (value - last > fabs(last) * 1e-12)
            return true;
        if (i == SWEEP_POINT_LIMIT || parameter->texts->len == SWEEP_POINT_LIMIT)
            return error_usage(error, "--param %s: a sweep has up to %s points", parameter->name,
                               text_count(SWEEP_POINT_LIMIT).chars);
        if (value != previous)
            add_value(parameter, spell(value, with_unit));
        previous = value;
    }
}

static bool add_item(struct parameter *parameter, const char *item, GError **error)
{
    if (!*item)
        return error_usage(error, "--param %s has an empty value", parameter->name);
    if (g_regex_match_simple("^-?[0-9][0-9.]*(e[-+]?[0-9]+|[a-z]*)\\.\\.-?[0-9][^/]*$", item,
                             G_REGEX_CASELESS, 0))
        return add_range(parameter, item, error);
    add_value(parameter, g_strdup(item));
    return true;
}

struct parameter *parameter_parse(const char *text, GError **error)
{
    size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (!g_ascii_isalpha(*text) || text[length] != '=' || !text[length + 1] ||
        length > NAME_LIMIT) {
        error_usage(error,
                    "--param takes NAME=V1,V2,..., with a name of up to %d letters, digits and _; "
                    "not '%s'",
                    NAME_LIMIT, text);
        return NULL;
    }
    AUTO(parameter) *parameter = g_new(struct parameter, 1);
    *parameter = (struct parameter){g_strndup(text, length), g_ptr_array_new_with_free_func(g_free),
                                    g_array_new(false, false, sizeof(double)), true};
    g_auto(GStrv) items = g_strsplit(text + length + 1, ",", -1);
    for (char **item = items; *item; item++)
        if (!add_item(parameter, g_strstrip(*item), error))
            return NULL;
    parameter->is_size |=
        g_regex_match_simple("size|bytes|footprint", parameter->name, G_REGEX_CASELESS, 0);
    parameter->is_size &= parameter->is_numeric;
    return g_steal_pointer(&parameter);
}

void parameter_free(struct parameter *parameter)
{
    if (!parameter)
        return;
    g_free(parameter->name);
    g_ptr_array_unref(parameter->texts);
    g_array_unref(parameter->numbers);
    g_free(parameter);
}

/* The length of {NAME} at that place in the text, or 0. ${NAME} is a shell's. */
static size_t mark_length(const struct parameter *parameter, const char *text, size_t at)
{
    size_t length = strlen(parameter->name);
    bool is_mark = text[at] == '{' && (!at || text[at - 1] != '$') &&
                   strncmp(text + at + 1, parameter->name, length) == 0 &&
                   text[at + length + 1] == '}';
    return is_mark ? length + 2 : 0;
}

bool parameter_stands_in(const struct parameter *parameter, const char *text)
{
    for (size_t at = 0; text && text[at]; at++)
        if (mark_length(parameter, text, at))
            return true;
    return false;
}

char *parameters_fill_in(const GPtrArray *parameters, const unsigned *choices, const char *text)
{
    if (!text)
        return NULL;
    GString *filled = g_string_new(NULL);
    for (size_t at = 0, length; text[at]; at += length ?: 1) {
        length = 0;
        for (guint i = 0; !length && i < parameters->len; i++) {
            const struct parameter *parameter = parameters->pdata[i];
            if ((length = mark_length(parameter, text, at)))
                g_string_append(filled, parameter->texts->pdata[choices[i]]);
        }
        if (!length)
            g_string_append_c(filled, text[at]);
    }
    return g_string_free(filled, false);
}
