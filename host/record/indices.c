#include "host/record/indices.h"

#include "host/base/text.h"
#include "host/record/indices_heat.h"
#include "host/record/indices_lanes.h"
#include "host/record/indices_refusal.h"

enum {
    SHORTEST_PERIOD_NS = 80000000,
    SKIP_LIMIT = 8,
    MISS_DISCOUNT = 8,
    WEIGHT_SCALE = 16,
    PAGING_GROWTH = 8,
    PAGING_KB_PER_SECOND = 512 << 10,
};

/* A visit that the agent has not answered yet. */
struct errand {
    struct hot_site *site; /* NULL for a free place */
    struct wire_visit visit;
    double price_ns;
};

struct unwritten {
    struct hot_site *site;
    struct site_shape shape;
};

/* While a burst lasts, the time that a thread spends in the kernel and the hypervisor on its
 * account shows as timer samples on the instruction itself. */
struct stall {
    uint64_t address, begin_ns, end_ns;
    int32_t tid;
};

struct indices {
    const struct run *run;
    struct session *session;
    struct writer *writer;
    GRand *random;
    struct finder *finder;
    struct heat *heat;
    struct pace pace;
    struct errand errands[WIRE_TRACER_LIMIT];
    GArray *unwritten;
    GArray *stalls; /* of this round */
    uint64_t period_start_ns;
    uint64_t paged_kb; /* walked through in all look-ups */
    bool may_look_up;  /* once in each period */
};

struct indices *indices_new(struct session *session, const struct run *run, struct writer *writer)
{
    struct indices *indices = g_new0(struct indices, 1);
    indices->run = run;
    indices->session = session;
    indices->writer = writer;
    indices->random = g_rand_new();
    indices->finder = finder_new();
    indices->heat = heat_new(indices->finder, indices->random);
    indices->unwritten = g_array_new(false, false, sizeof(struct unwritten));
    indices->stalls = g_array_new(false, false, sizeof(struct stall));
    return indices;
}

void indices_free(struct indices *indices)
{
    if (!indices)
        return;
    g_array_unref(indices->unwritten);
    g_array_unref(indices->stalls);
    heat_free(indices->heat);
    finder_free(indices->finder);
    g_rand_free(indices->random);
    g_free(indices);
}

void indices_add_image(struct indices *indices, uint32_t image, GBytes *binary)
{
    finder_add_image(indices->finder, image, binary);
}

bool indices_caused(const struct indices *indices, const struct raw_sample *sample)
{
    for (guint i = 0; i < indices->stalls->len; i++) {
        const struct stall *stall = &g_array_index(indices->stalls, struct stall, i);
        if (sample->address == stall->address && sample->tid == stall->tid &&
            sample->time + TICK_NS > stall->begin_ns && sample->time < stall->end_ns + TICK_NS)
            return indices->run->events[sample->event].source == SOURCE_TIMER;
    }
    return false;
}

void indices_sample(struct indices *indices, const struct raw_sample *sample, uint64_t location)
{
    heat_sample(indices->heat, sample, location);
}

static void classify(struct indices *indices, const struct errand *errand,
                     const struct wire_burst *burst, struct cursor *vectors)
{
    struct hot_site *site = errand->site;
    struct unwritten entry = {site,
                              {.location = site->found.location,
                               .source = SHAPE_SAMPLED,
                               .tid = burst->tid,
                               .cpu = errand->visit.cpu,
                               .tick = burst->begin_ns / TICK_NS}};
    struct shape_trail trail = {0};
    for (struct wire_vector vector; cursor_left(vectors);) {
        cursor_copy(vectors, &vector, sizeof vector);
        struct shape_execution execution = lanes_execution(&site->found.operand, &vector);
        execution.backing = site->backing;
        shape_add(&entry.shape.shape, &trail, &execution);
        if (execution.mask) {
            site->data_address = execution.addresses[g_bit_nth_lsf(execution.mask, -1)];
            site->data_pid = errand->visit.pid;
        }
    }
    site->vectors += burst->count;
    site->unwritten_vectors += burst->count;
    g_array_append_val(indices->unwritten, entry);
}

/* Bursts miss now and then in any program, so that is the weakest explanation. */
static void note_failure(struct hot_site *site, const struct wire_burst *burst)
{
    site->failures[burst->outcome] += burst->outcome == WIRE_OUTCOME_MISSED ? 1 : MISS_DISCOUNT;
    if (site->failures[burst->outcome] >= site->failures[site->failure.outcome])
        site->failure = *burst;
}

bool indices_receive(struct indices *indices, struct cursor body)
{
    struct wire_burst burst;
    if (!cursor_copy(&body, &burst, sizeof burst) || burst.id >= WIRE_TRACER_LIMIT ||
        burst.outcome >= WIRE_OUTCOME_COUNT)
        return false;
    struct errand *errand = &indices->errands[burst.id];
    struct hot_site *site = errand->site;
    if (!site || burst.count > errand->visit.count ||
        cursor_left(&body) != burst.count * sizeof(struct wire_vector))
        return false;

    struct stall stall = {errand->visit.address, burst.begin_ns, burst.end_ns, burst.tid};
    if (burst.end_ns)
        g_array_append_val(indices->stalls, stall);
    indices->paged_kb += burst.resident_kb;
    if (burst.resident_kb)
        site->paged_samples = site->samples;
    if (burst.mapped_kb)
        site->backing = burst.huge_kb > burst.mapped_kb / 2 ? SHAPE_HUGE_PAGES : SHAPE_SMALL_PAGES;
    if (burst.count)
        classify(indices, errand, &burst, &body);
    else
        note_failure(site, &burst);
    pace_settle(&indices->pace, &site->pace,
                &(struct pace_result){errand->visit.count, burst.count, errand->price_ns,
                                      (double)burst.cost_ns, burst.resident_kb > 0});
    errand->site = NULL;
    return true;
}

/* Bursts thin out as the run goes on, so a site's new vectors stand for all its samples since the
 * last ones. */
static void write_bursts(struct indices *indices)
{
    struct unwritten *entries = (struct unwritten *)indices->unwritten->data;
    for (guint i = 0; i < indices->unwritten->len; i++) {
        struct hot_site *site = entries[i].site;
        uint64_t vectors = shape_executions(&entries[i].shape.shape);
        double share = (site->samples - site->weighed_samples) / (double)site->unwritten_vectors;
        entries[i].shape.weight = (uint64_t)(MAX(share, 0) * WEIGHT_SCALE + 0.5);
        writer_shape(indices->writer, &entries[i].shape);
        site->weighed_samples += share * (double)vectors;
        site->unwritten_vectors -= vectors;
    }
    g_array_set_size(indices->unwritten, 0);
}

/* Finding out the size of a site's pages takes a walk through all those of the process. So it is
 * done seldom, and in a large process only once the run has been long enough to pay for it. */
static void ask_about_pages(struct indices *indices, const struct hot_site *site,
                            struct wire_visit *visit)
{
    uint64_t allowed_kb = (uint64_t)(PAGING_KB_PER_SECOND * (1 + indices->period_start_ns / 1e9));
    if (!indices->may_look_up || visit->pid != site->data_pid ||
        site->samples < PAGING_GROWTH * site->paged_samples || allowed_kb < indices->paged_kb)
        return;
    indices->may_look_up = false;
    visit->data_address = site->data_address;
    visit->resident_limit_kb = allowed_kb - indices->paged_kb;
}

/* Each of a site's bursts has a part of the period, and begins at a random moment in that. */
static struct wire_visit plan_visit(struct indices *indices, struct hot_site *site, unsigned burst)
{
    const struct sighting *sighting = &site->sightings[burst];
    uint32_t part_us = PACE_PERIOD_US / site->pace.bursts;
    return (struct wire_visit){
        .address = sighting->address,
        .code = site->found.code,
        .code_mask = site->found.code_mask,
        .pid = sighting->pid,
        .tid = sighting->tid,
        .cpu = sighting->cpu,
        .delay_us = burst * part_us + g_rand_int_range(indices->random, 0, (int32_t)part_us),
        .patience_us = PACE_PERIOD_US,
        /* The first execution may be one that an interrupt left half done. */
        .skip = g_rand_int_range(indices->random, 1, SKIP_LIMIT + 1),
        .count = site->pace.burst_size,
        .operand = lanes_registers(&site->found.operand)};
}

static void send_visit(struct indices *indices, struct errand errand)
{
    for (uint32_t id = 0; id < WIRE_TRACER_LIMIT; id++) {
        if (!indices->errands[id].site) {
            errand.visit.id = id;
            ask_about_pages(indices, errand.site, &errand.visit);
            indices->errands[id] = errand;
            session_send(indices->session, WIRE_VISIT, &errand.visit, sizeof errand.visit, NULL, 0);
            return;
        }
    }
    pace_settle(&indices->pace, &errand.site->pace,
                &(struct pace_result){.asked = errand.visit.count, .price_ns = errand.price_ns});
}

void indices_advance(struct indices *indices, uint64_t elapsed_ns)
{
    g_array_set_size(indices->stalls, 0);

    /* Full rings bring rounds early. So does the start, when no time is to be lost. */
    uint64_t start_ns = indices->period_start_ns;
    if (elapsed_ns <= start_ns + MIN(start_ns, SHORTEST_PERIOD_NS))
        return;
    indices->period_start_ns = elapsed_ns;
    indices->may_look_up = true;

    struct hot_site *hottest[PACE_SITE_LIMIT];
    unsigned count = heat_close_period(indices->heat, hottest);
    write_bursts(indices);

    struct site_pace *paces[PACE_SITE_LIMIT];
    for (unsigned i = 0; i < count; i++)
        paces[i] = &hottest[i]->pace;
    double price_ns = pace_plan(&indices->pace, paces, count, (double)(elapsed_ns - start_ns));
    for (unsigned i = 0; i < count; i++)
        for (unsigned burst = 0; burst < paces[i]->bursts; burst++)
            send_visit(indices, (struct errand){hottest[i], plan_visit(indices, hottest[i], burst),
                                                price_ns});
}

struct indices_tally indices_finish(struct indices *indices)
{
    heat_close_period(indices->heat, (struct hot_site *[PACE_SITE_LIMIT]){0});
    write_bursts(indices);

    struct indices_tally tally = {0};
    const GPtrArray *sites = heat_sites(indices->heat);
    const struct hot_site *hottest_unread = NULL;
    unsigned unread = 0;
    for (guint i = 0; i < sites->len; i++) {
        const struct hot_site *site = sites->pdata[i];
        tally.vectors += site->vectors;
        tally.sites += site->vectors > 0;
        if (site->vectors || !heat_matters(indices->heat, site))
            continue;
        unread++;
        if (!hottest_unread || site->samples > hottest_unread->samples)
            hottest_unread = site;
    }
    if (hottest_unread)
        g_snprintf(tally.notice, sizeof tally.notice,
                   "--indices read nothing at %u hot site%s: %s.", unread, text_plural(unread),
                   indices_obstacle(&hottest_unread->failure));
    else if (!tally.sites)
        g_strlcpy(tally.notice, "--indices read nothing: no gather or scatter was hot.",
                  sizeof tally.notice);
    if (*tally.notice)
        writer_notice(indices->writer, "%s", tally.notice);
    return tally;
}
