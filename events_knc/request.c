#include "events_knc/request.h"

#include <string.h>

#include "events_knc/lookup.h"

enum { PRECISION_LIMIT = 3 };

static bool take_modifiers(struct request *request, const char *word)
{
    if (word[strspn(word, "ukpUKP")] != '\0')
        return false;
    for (; *word; word++) {
        char letter = g_ascii_tolower(*word);
        request->user |= letter == 'u';
        request->kernel |= letter == 'k';
        request->precision += letter == 'p';
    }
    return true;
}

static void take_attribute(struct request *request, const char *word)
{
    bool is_setting = strchr(word, '=') || (g_ascii_islower(word[0]) && word[1] == '\0');
    g_autofree char *respelled = is_setting ? g_ascii_strdown(word, -1) : g_ascii_strup(word, -1);
    g_strlcat(request->attributes, is_setting ? ":" : ".", sizeof request->attributes);
    g_strlcat(request->attributes, respelled, sizeof request->attributes);
}

bool request_parse(struct request *request, const char *text, GError **error)
{
    *request = (struct request){.text = text};
    if (strlen(text) > REQUEST_LENGTH_LIMIT)
        return event_fail(error, "the event name '%.40s...' is longer than %d characters", text,
                          REQUEST_LENGTH_LIMIT);

    const char *prefix_end = strstr(text, "::");
    if (prefix_end)
        memcpy(request->pmu, text, prefix_end - text);
    g_auto(GStrv) words = g_strsplit_set(prefix_end ? prefix_end + 2 : text, ":.", -1);
    if (!words[0] || !words[0][0])
        return event_fail(error, "'%s' names no event", text);

    g_strlcpy(request->name, words[0], sizeof request->name);
    for (char **word = words + 1; *word; word++)
        if (!take_modifiers(request, *word))
            take_attribute(request, *word);
    if (request->precision > PRECISION_LIMIT)
        return event_fail(error, "'%s' asks for more precision than :ppp", text);
    return true;
}

bool request_is_raw(const struct request *request, uint64_t *config)
{
    const char *digits = request->name + (g_ascii_tolower(request->name[0]) == 'r');
    if (g_ascii_strncasecmp(digits, "0x", 2) == 0)
        digits += 2;
    return digits != request->name &&
           g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT64, config, NULL);
}

bool request_check_plain(const struct request *request, GError **error)
{
    if (request->attributes[0])
        return event_fail(error, "unknown modifier in '%s'; this event takes :u, :k and :p",
                          request->text);
    return true;
}

char *request_name_with_modifiers(const struct request *request, const char *name)
{
    bool any = request->user || request->kernel || request->precision;
    return g_strdup_printf("%s%s%s%s%.*s", name, any ? ":" : "", request->user ? "u" : "",
                           request->kernel ? "k" : "", (int)request->precision, "ppp");
}
