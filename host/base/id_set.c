#include "host/base/id_set.h"

struct id_set {
    size_t count;
    struct id_range {
        guint64 first, last;
    } ranges[];
};

static bool parse_id(char *text, guint64 *id)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, INT32_MAX, id, NULL);
}

static bool parse_range(char *text, struct id_range *range)
{
    char *dash = strchr(text, '-');
    if (dash)
        *dash = '\0';
    return parse_id(text, &range->first) && parse_id(dash ? dash + 1 : text, &range->last) &&
           range->first <= range->last;
}

struct id_set *id_set_parse(const char *text)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    size_t count = g_strv_length(items);
    AUTO(id_set) *set = g_malloc(sizeof *set + count * sizeof *set->ranges);
    set->count = count;
    for (size_t i = 0; i < count; i++)
        if (!parse_range(items[i], &set->ranges[i]))
            return NULL;
    return count ? g_steal_pointer(&set) : NULL;
}

void id_set_free(struct id_set *set)
{
    g_free(set);
}

bool id_set_has(const struct id_set *set, int64_t id)
{
    for (size_t i = 0; set && i < set->count; i++)
        if (id >= (int64_t)set->ranges[i].first && id <= (int64_t)set->ranges[i].last)
            return true;
    return !set;
}

int64_t id_set_first_unknown(const struct id_set *set, bool (*is_known)(const void *, int64_t),
                             const void *context)
{
    for (size_t i = 0; set && i < set->count; i++)
        for (guint64 id = set->ranges[i].first; id <= set->ranges[i].last; id++)
            if (!is_known(context, (int64_t)id))
                return (int64_t)id;
    return -1;
}
