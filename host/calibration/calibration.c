#include "host/calibration/calibration.h"

#include <string.h>

#include "events_knc/resolve.h"

const char *const level_names[] = {"L1", "L2", "L3", "remote", "memory"};
const char *const timed_names[] = {"read",     "write",    "stores",   "stream",   "code",
                                   "gather-1", "gather-2", "gather-4", "gather-8", "gather-16"};
const char *const lone_names[] = {"load", "gather", "prefetch"};

struct calibration *calibration_new(void)
{
    struct calibration *calibration = g_new0(struct calibration, 1);
    calibration->miscounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    calibration->surprises = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return calibration;
}

void calibration_free(struct calibration *calibration)
{
    if (!calibration)
        return;
    g_hash_table_unref(calibration->miscounts);
    g_hash_table_unref(calibration->surprises);
    g_free(calibration->host);
    g_free(calibration->fill_event);
    g_free(calibration->problem);
    g_free(calibration);
}

bool calibration_has_skid(const struct calibration *calibration, enum lone lone)
{
    for (int part = 0; part < SKID_PARTS; part++)
        if (calibration->skids[lone].weights[part] > 0)
            return true;
    return false;
}

bool calibration_skid_of(const struct calibration *calibration, const char *event,
                         struct skid *skid)
{
    if (!calibration_is_event(calibration->fill_event, calibration_name_of(calibration, event)) ||
        !calibration_has_skid(calibration, LONE_LOAD) ||
        !calibration_has_skid(calibration, LONE_GATHER))
        return false;
    float measured = calibration_has_skid(calibration, LONE_PREFETCH) ? 3 : 2;
    *skid = (struct skid){0};
    for (enum lone lone = 0; lone < LONE_COUNT; lone++)
        for (int part = 0; part < SKID_PARTS; part++)
            skid->weights[part] += calibration->skids[lone].weights[part] / measured;
    return true;
}

const char *calibration_name_of(const struct calibration *calibration, const char *event)
{
    return (calibration->is_card ? event_knc_name(event) : NULL) ?: event;
}

/* A threshold or an edge would make it another event. */
bool calibration_is_event(const char *known, const char *event)
{
    size_t length = known ? strlen(known) : 0;
    return known && g_ascii_strncasecmp(known, event, length) == 0 &&
           (!event[length] ||
            (event[length] == ':' && !event[length + strspn(event + length, ":ukp")]));
}
