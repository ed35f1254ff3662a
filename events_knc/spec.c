#include "events_knc/spec.h"

#include <string.h>

#include "events_knc/lookup.h"

enum { PRECISION_LIMIT = 3 };

static bool take_modifiers(struct spec *spec, const char *word)
{
    if (word[strspn(word, "ukpUKP")] != '\0')
        return false;
    for (; *word; word++) {
        char letter = g_ascii_tolower(*word);
        spec->user |= letter == 'u';
        spec->kernel |= letter == 'k';
        spec->precision += letter == 'p';
    }
    return true;
}

static void take_attribute(struct spec *spec, const char *word)
{
    bool is_setting = strchr(word, '=') || (g_ascii_islower(word[0]) && word[1] == '\0');
    g_autofree char *respelled = is_setting ? g_ascii_strdown(word, -1) : g_ascii_strup(word, -1);
    g_strlcat(spec->attributes, is_setting ? ":" : ".", sizeof spec->attributes);
    g_strlcat(spec->attributes, respelled, sizeof spec->attributes);
}

bool spec_parse(struct spec *spec, const char *text, GError **error)
{
    *spec = (struct spec){.text = text};
    if (strlen(text) > SPEC_LENGTH_LIMIT)
        return event_fail(error, "the event name '%.40s...' is longer than %d characters", text,
                          SPEC_LENGTH_LIMIT);

    const char *prefix_end = strstr(text, "::");
    if (prefix_end)
        memcpy(spec->pmu, text, prefix_end - text);
    g_auto(GStrv) words = g_strsplit_set(prefix_end ? prefix_end + 2 : text, ":.", -1);
    if (!words[0] || !words[0][0])
        return event_fail(error, "'%s' names no event", text);

    g_strlcpy(spec->name, words[0], sizeof spec->name);
    for (char **word = words + 1; *word; word++)
        if (!take_modifiers(spec, *word))
            take_attribute(spec, *word);
    if (spec->precision > PRECISION_LIMIT)
        return event_fail(error, "'%s' asks for more precision than :ppp", text);
    return true;
}

bool spec_is_raw(const struct spec *spec, uint64_t *config)
{
    const char *digits = spec->name + (g_ascii_tolower(spec->name[0]) == 'r');
    if (g_ascii_strncasecmp(digits, "0x", 2) == 0)
        digits += 2;
    return digits != spec->name &&
           g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT64, config, NULL);
}

bool spec_check_plain(const struct spec *spec, GError **error)
{
    if (spec->attributes[0])
        return event_fail(error, "unknown modifier in '%s'; this event takes :u, :k and :p",
                          spec->text);
    return true;
}

char *spec_name_with_modifiers(const struct spec *spec, const char *name)
{
    bool any = spec->user || spec->kernel || spec->precision;
    return g_strdup_printf("%s%s%s%s%.*s", name, any ? ":" : "", spec->user ? "u" : "",
                           spec->kernel ? "k" : "", (int)spec->precision, "ppp");
}
