#include "host/gathers/lane_figures.h"

#include <math.h>

#include "host/capture/merge.h"
#include "host/profile/spots.h"

struct record {
    struct shape shape; /* weighted */
    enum shape_source source;
    uint64_t vectors, span;
};

struct lane_records {
    struct numbering sites;     /* struct record, by the site's instruction */
    struct numbering processes; /* struct shape, by site and process, since addresses differ */
    GPtrArray *files;
};

static double mean(uint64_t sum, uint64_t count)
{
    return count ? (double)sum / (double)count : NAN;
}

static struct lane_figures figures_of(const struct shape *shape, enum lane_origin origin)
{
    uint64_t executions = shape_executions(shape);
    struct lane_figures figures = {
        .origin = executions ? origin : ORIGIN_NONE,
        .pattern = shape_main_pattern(shape),
        .lines = mean(shape->lines, executions),
        .pages = mean(shape->pages, executions),
        .active_lanes = mean(shape->active_lanes, executions),
        .reach = NAN,
        .far_lines = NAN,
        .new_pages = NAN,
    };
    for (unsigned pattern = 0; pattern < SHAPE_UNKNOWN; pattern++)
        figures.mix[pattern] =
            mean(shape->executions[pattern], executions - shape->executions[SHAPE_UNKNOWN]);
    if (figures.pattern == SHAPE_STRIDED && shape_has_stride(shape))
        figures.stride = shape->stride;
    return figures;
}

struct lane_figures lane_figures_of_code(const struct indices *indices)
{
    struct lane_figures figures = figures_of(&indices->shape, ORIGIN_BINARY);
    if (!indices->knows_mask)
        figures.active_lanes = NAN;
    return figures;
}

/* Of n places that are spread evenly over a range, the outermost lie (n - 1) / (n + 1) of it
 * apart, and any two a third. */
static double reach_of(const struct shape *shape, uint64_t span)
{
    uint64_t executions = shape_executions(shape) - shape->empty;
    double lanes = fmax(mean(shape->active_lanes, executions), 2);
    double within = mean(shape->spread, executions) * (lanes + 1) / (lanes - 1);
    double between = 3 * mean(shape->travel, shape->followers);
    return fmin(fmax(within, between) * SHAPE_LINE_SIZE, (double)span);
}

struct lane_figures lane_records_find(const struct lane_records *records, const struct insn *site)
{
    uint32_t number = numbering_find(&records->sites, (uintptr_t)site);
    if (number == NUMBERING_NONE)
        return figures_of(&(struct shape){0}, ORIGIN_NONE);
    const struct record *record = numbering_value(&records->sites, number);
    const struct shape *shape = &record->shape;
    struct lane_figures figures =
        figures_of(shape, record->source == SHAPE_MODELLED ? ORIGIN_MODEL : ORIGIN_SAMPLED);
    figures.vectors = record->vectors;
    figures.span = record->span;
    figures.lowest = shape->lowest;
    figures.highest = shape->highest;
    figures.reach = reach_of(shape, record->span);
    figures.far_lines = mean(shape->far_lines, shape->followers);
    figures.new_pages = mean(shape->new_pages, shape->followers);
    if (shape->on_small_pages || shape->on_huge_pages)
        figures.backing =
            shape->on_small_pages > shape->on_huge_pages ? SHAPE_SMALL_PAGES : SHAPE_HUGE_PAGES;
    return figures;
}

/* A frame that sums several threads, or the whole run, passes the filters on those. */
static bool is_wanted(const struct profile *profile, const struct site_shape *frame)
{
    const struct capture *capture = profile->capture;
    const struct query *query = &profile->query;
    uint64_t ns = (frame->tick - MIN(frame->tick, capture->origin_tick)) * TICK_NS;
    return (frame->tid == NO_ID || id_set_has(query->tids, merge_thread(capture, frame->tid).id)) &&
           (frame->cpu == NO_ID || id_set_has(query->cpus, merge_cpu(capture, frame->cpu).id)) &&
           (!frame->tick || (ns >= query->from_ns && (!query->until_ns || ns < query->until_ns)));
}

static void add_frame(struct lane_records *records, const struct capture *capture,
                      const struct site_shape *frame, const struct spot *site)
{
    uint32_t number = numbering_add(&records->sites, (uintptr_t)spot_insn(site));
    struct record *record = numbering_value(&records->sites, number);
    shape_merge_times(&record->shape, &frame->shape, frame->weight ?: 1);
    record->source = frame->source;
    record->vectors += shape_executions(&frame->shape);

    const struct capture_thread *thread = capture_thread(capture, frame->tid);
    struct shape *own =
        numbering_at(&records->processes, profile_cell_key(thread ? thread->pid : NO_ID, number));
    shape_merge(own, &frame->shape);
    if (own->active_lanes)
        record->span = MAX(record->span, own->highest - own->lowest + 1);
    if (!g_ptr_array_find(records->files, site->file, NULL))
        g_ptr_array_add(records->files, (void *)site->file);
}

struct lane_records *lane_records_read(const struct profile *profile)
{
    struct capture *capture = profile->capture;
    struct lane_records *records = g_new(struct lane_records, 1);
    numbering_init(&records->sites, sizeof(struct record));
    numbering_init(&records->processes, sizeof(struct shape));
    records->files = g_ptr_array_new();
    struct spots spots;
    spots_init(&spots);
    for (guint i = 0; i < capture->shapes->len; i++) {
        const struct site_shape *frame = &g_array_index(capture->shapes, struct site_shape, i);
        if (!is_wanted(profile, frame))
            continue;
        uint32_t spot = spots_add_location(&spots, capture, frame->location);
        struct spot site = spot_site(spots_get(&spots, spot));
        if (site.code)
            add_frame(records, capture, frame, &site);
    }
    spots_clear(&spots);
    return records;
}

void lane_records_free(struct lane_records *records)
{
    if (!records)
        return;
    numbering_clear(&records->sites);
    numbering_clear(&records->processes);
    g_ptr_array_unref(records->files);
    g_free(records);
}

const GPtrArray *lane_records_files(const struct lane_records *records)
{
    return records->files;
}

const char *lane_figures_pattern_name(enum shape_pattern pattern)
{
    static const char *const names[SHAPE_PATTERN_COUNT] = {
        [SHAPE_UNIFORM] = "uniform", [SHAPE_CONTIGUOUS] = "contiguous",
        [SHAPE_STRIDED] = "strided", [SHAPE_CLUSTERED] = "clustered",
        [SHAPE_RANDOM] = "random",   [SHAPE_UNKNOWN] = "unknown"};
    return names[pattern];
}

const char *lane_figures_origin_name(enum lane_origin origin)
{
    static const char *const names[] = {
        [ORIGIN_BINARY] = "binary", [ORIGIN_SAMPLED] = "indices", [ORIGIN_MODEL] = "model"};
    return names[origin];
}
