#include "host/views/glance.h"

#include "host/capture/tail.h"
#include "host/views/code_view.h"
#include "host/warnings/provenance.h"

struct watch {
    struct tail *tail;
    struct profile *profile, *heat;
};

struct watch *watch_new(int fd)
{
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){tail_new(fd)};
    return watch;
}

void watch_free(struct watch *watch)
{
    if (!watch)
        return;
    profile_free(watch->profile);
    profile_free(watch->heat);
    tail_free(watch->tail);
    g_free(watch);
}

static void keep_up(struct profile **profile, struct capture *capture, const char *event)
{
    if (*profile)
        profile_catch_up(*profile);
    else
        *profile = profile_load(capture, &(struct query){.event = event}, NULL);
}

struct glance *watch_glance(struct watch *watch, size_t size)
{
    struct capture *capture = tail_read(watch->tail, size);
    if (capture)
        keep_up(&watch->profile, capture, NULL);
    if (!capture || !watch->profile)
        return NULL;
    struct profile *profile = watch->profile;
    const struct run_event *heat_event = blame_heat_event(profile);
    if (heat_event && heat_event != profile->event)
        keep_up(&watch->heat, capture, heat_event->name);
    profile->heat = watch->heat;

    struct glance *glance = g_new(struct glance, 1);
    *glance = (struct glance){provenance_event_total(profile), heatmap_build(profile, HEATMAP_CORE),
                              table_new()};
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *costs = costs_group(profile, blame, GROUP_SITE);
    code_view_fill(&(struct code_view){profile, costs, GROUP_SITE}, GLANCE_SITES, NULL,
                   glance->sites);
    return glance;
}

void glance_free(struct glance *glance)
{
    if (!glance)
        return;
    g_free(glance->heading);
    heatmap_free(glance->cores);
    table_free(glance->sites);
    g_free(glance);
}
