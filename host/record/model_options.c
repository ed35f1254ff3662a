#include "host/record/model_options.h"

#include <string.h>

#include "host/base/error.h"

#define MODEL "model"

enum { USUAL_CORES = 61 };

static const char *const placements[] = {[PLACEMENT_BALANCED] = "balanced",
                                         [PLACEMENT_COMPACT] = "compact",
                                         [PLACEMENT_SCATTER] = "scatter",
                                         NULL};
static const char *const switches[] = {"off", "on", NULL};

bool model_is_named(const char *target)
{
    size_t length = strcspn(target, ":");
    return length == strlen(MODEL) && g_ascii_strncasecmp(target, MODEL, length) == 0;
}

static bool choose(const char *text, const char *const *names, uint32_t *choice)
{
    for (uint32_t i = 0; names[i]; i++) {
        if (g_ascii_strcasecmp(text, names[i]) == 0) {
            *choice = i;
            return true;
        }
    }
    return false;
}

static bool parse_number(const char *text, unsigned least, unsigned most, uint32_t *number)
{
    guint64 value = 0;
    bool is_valid = g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL);
    *number = (uint32_t)value;
    return is_valid;
}

static bool parse_skid(const char *text, struct model_settings *settings)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    return ends[0] && parse_number(ends[0], 0, MODEL_SKID_LIMIT, &settings->shortest_skid) &&
           parse_number(ends[1] ?: ends[0], settings->shortest_skid, MODEL_SKID_LIMIT,
                        &settings->longest_skid);
}

static bool parse_option(const char *key, const char *value, struct model_settings *settings,
                         GError **error)
{
    if (g_ascii_strcasecmp(key, "cores") == 0)
        return parse_number(value, 1, MODEL_CORE_LIMIT, &settings->cores) ||
               error_usage(error, "the model's cores are a number from 1 to %d, not '%s'",
                           MODEL_CORE_LIMIT, value);
    if (g_ascii_strcasecmp(key, "placement") == 0)
        return choose(value, placements, &settings->placement) ||
               error_usage(error, "the model's placement is balanced, compact or scatter, not '%s'",
                           value);
    if (g_ascii_strcasecmp(key, "prefetch") == 0)
        return choose(value, switches, &settings->prefetches) ||
               error_usage(error, "the model's prefetch is on or off, not '%s'", value);
    if (g_ascii_strcasecmp(key, "skid") == 0)
        return parse_skid(value, settings) ||
               error_usage(error,
                           "the model's skid is a number of instructions up to %d, or a range such "
                           "as 1-3, not '%s'",
                           MODEL_SKID_LIMIT, value);
    return error_usage(
        error, "the model has no option '%s'; it has cores, placement, prefetch and skid", key);
}

bool model_options_parse(const char *target, const char *affinity, struct model_settings *settings,
                         GError **error)
{
    *settings = (struct model_settings){.cores = USUAL_CORES, .prefetches = true};
    g_auto(GStrv) modifiers = g_strsplit(affinity ?: "", ",", -1);
    for (char **modifier = modifiers; *modifier; modifier++)
        choose(g_strstrip(*modifier), placements, &settings->placement);

    const char *colon = strchr(target, ':');
    g_auto(GStrv) options = g_strsplit(colon ? colon + 1 : "", ",", -1);
    for (char **option = options; *option; option++) {
        g_auto(GStrv) parts = g_strsplit(g_strstrip(*option), "=", 2);
        if (parts[0] && !parse_option(g_strstrip(parts[0]), parts[1] ? g_strstrip(parts[1]) : "",
                                      settings, error))
            return false;
    }
    return true;
}

char *model_options_spell(const struct model_settings *settings)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, MODEL ":cores=%u,placement=%s,prefetch=%s", settings->cores,
                    placements[settings->placement], switches[settings->prefetches]);
    if (settings->longest_skid)
        g_string_append_printf(text, ",skid=%u-%u", settings->shortest_skid,
                               settings->longest_skid);
    return g_string_free(text, false);
}
