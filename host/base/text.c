#include "host/base/text.h"

#include <inttypes.h>
#include <math.h>

struct figure text_count(uint64_t count)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct figure figure = {0};
    char *out = figure.chars;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

struct figure text_duration(double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; ns >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        ns /= 1000;
    int decimals = !unit || ns >= 99.95 ? 0 : ns >= 9.995 ? 1 : 2;
    struct figure figure = {"0"};
    if (ns > 0)
        g_snprintf(figure.chars, sizeof figure.chars, "%.*f %s", decimals, ns, units[unit]);
    return figure;
}

struct figure text_size(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1023.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1024;
    struct figure figure;
    g_snprintf(figure.chars, sizeof figure.chars, "%.*g %s", bytes < 99.5 ? 2 : 8,
               bytes < 99.5 ? bytes : round(bytes), units[unit]);
    return figure;
}

bool text_read_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "kmg";
    g_auto(GStrv) parts =
        g_regex_split_simple("^([0-9]{1,10}) ?(?:([kmg])(?:i?b)?)?$", text, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 3)
        return false;
    int shift = *parts[2] ? 10 * (int)(strchr(units, g_ascii_tolower(*parts[2])) - units + 1) : 0;
    *bytes = g_ascii_strtoull(parts[1], NULL, 10) << shift;
    return true;
}

struct figure text_percent(double fraction)
{
    struct figure figure;
    g_snprintf(figure.chars, sizeof figure.chars, "%.1f%%", 100 * fraction);
    return figure;
}

const char *text_base_name(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

const char *text_library_suffix(const char *name)
{
    return strstr(name, ".so.") ?: g_str_has_suffix(name, ".so") ? strrchr(name, '.') : NULL;
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT)
            g_string_append_printf(printable, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        else
            g_string_append_unichar(printable, character);
    }
    return g_string_free(printable, false);
}

char *text_command_line(char *const *words)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
    GString *line = g_string_new(NULL);
    for (; words && *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        bool is_plain = **words && !(*words)[strspn(*words, plain)];
        g_string_append_printf(line, "%s%s", line->len ? " " : "", is_plain ? *words : quoted);
    }
    return g_string_free(line, false);
}

char *text_abridged(const char *text)
{
    enum { LONGEST = 100 };
    if (strlen(text) <= LONGEST)
        return g_strdup(text);
    const char *end = g_utf8_find_prev_char(text, text + LONGEST + 1) ?: text;
    return g_strdup_printf("%.*s...", (int)(end - text), text);
}
