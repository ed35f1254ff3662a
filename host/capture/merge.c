#include "host/capture/merge.h"

#include "host/base/error.h"
#include "host/base/order.h"
#include "host/capture/merge_events.h"
#include "host/capture/merge_images.h"

enum {
    ORIGIN_TICK = 1, /* a tick of 0 means "not seen" */
    MEMBER_LIMIT = INT32_MAX / WIRE_CPU_LIMIT,
};

struct host {
    unsigned member;
    uint32_t first_cpu_index, first_core;
};

struct merge {
    GPtrArray *members;
    uint32_t (*events)[WIRE_EVENT_LIMIT]; /* for each member */
    unsigned *host_of;                    /* likewise */
    GArray *hosts;                        /* struct host */
    struct numbering tids;                /* by member_key; the merged tid is the number plus 1 */
    struct numbering images;              /* the merged image's number, by member_key */
};

unsigned merge_member_count(const struct capture *capture)
{
    return capture->merge ? capture->merge->members->len : 1;
}

const struct capture *merge_member(const struct capture *capture, unsigned member)
{
    return capture->merge ? capture->merge->members->pdata[member] : capture;
}

uint32_t merge_member_event(const struct capture *capture, unsigned member, uint32_t event)
{
    return capture->merge ? capture->merge->events[member][event] : event;
}

unsigned merge_host_count(const struct capture *capture)
{
    return capture->merge ? capture->merge->hosts->len : 1;
}

unsigned merge_host_of(const struct capture *capture, unsigned member)
{
    return capture->merge ? capture->merge->host_of[member] : 0;
}

static struct host host_at(const struct capture *capture, unsigned index)
{
    return capture->merge ? g_array_index(capture->merge->hosts, struct host, index)
                          : (struct host){0};
}

static struct origin origin_in(const struct capture *capture, unsigned member, int64_t id)
{
    return (struct origin){member, merge_member(capture, member)->run, id};
}

struct origin merge_thread(const struct capture *capture, int64_t tid)
{
    if (!capture->merge || tid <= IDLE_TID)
        return origin_in(capture, 0, tid);
    uint64_t key = capture->merge->tids.keys[tid - 1];
    return origin_in(capture, key >> 32, (int32_t)key);
}

struct origin merge_cpu(const struct capture *capture, int64_t cpu)
{
    if (cpu == NO_ID)
        return (struct origin){.id = NO_ID};
    if (!capture->merge)
        return origin_in(capture, 0, cpu);
    return origin_in(capture, host_at(capture, cpu / WIRE_CPU_LIMIT).member, cpu % WIRE_CPU_LIMIT);
}

struct origin merge_core(const struct capture *capture, int64_t core)
{
    if (core == NO_ID)
        return (struct origin){.id = NO_ID};
    unsigned low = 0, high = merge_host_count(capture);
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        *(host_at(capture, middle).first_core <= core ? &low : &high) = middle;
    }
    struct host host = host_at(capture, low);
    return origin_in(capture, host.member, core - host.first_core);
}

int32_t merge_thread_number(struct capture *capture, unsigned member, int32_t tid)
{
    return capture->merge
               ? (int32_t)numbering_add(&capture->merge->tids, member_key(member, tid)) + 1
               : tid;
}

uint32_t merge_core_number(const struct capture *capture, unsigned member, uint32_t core)
{
    return host_at(capture, merge_host_of(capture, member)).first_core + core;
}

uint64_t merge_location(const struct capture *capture, unsigned member, uint64_t location)
{
    if (!capture->merge)
        return location;
    const struct numbering *images = &capture->merge->images;
    uint32_t index = numbering_find(images, member_key(member, location_image(location)));
    return location_of(index == NUMBERING_NONE ? NO_IMAGE
                                               : *(uint32_t *)numbering_value(images, index),
                       location_offset(location));
}

int32_t merge_cpu_number(const struct capture *capture, unsigned member, int32_t cpu)
{
    if (!capture->merge)
        return cpu;
    int32_t first = (int32_t)merge_host_of(capture, member) * WIRE_CPU_LIMIT;
    return cpu >= 0 && cpu < WIRE_CPU_LIMIT ? first + cpu : NO_ID;
}

void merge_note_damage(struct capture *capture, unsigned member, size_t offset, size_t size,
                       enum frame_type type)
{
    struct capture *own = capture->merge ? capture->merge->members->pdata[member] : capture;
    frames_note_damage(&own->damage, offset, size, type);
    if (capture->merge)
        capture->damage.bytes += size;
}

static bool is_same_host(const struct run *a, const struct run *b)
{
    const GArray *cpus = a->topology->cpus;
    return strcmp(a->host, b->host) == 0 && cpus->len == b->topology->cpus->len &&
           (!cpus->len ||
            memcmp(cpus->data, b->topology->cpus->data, cpus->len * sizeof(struct cpu)) == 0);
}

static unsigned place_on_host(struct capture *capture, unsigned member)
{
    GArray *hosts = capture->merge->hosts;
    const struct run *run = merge_member(capture, member)->run;
    for (guint i = hosts->len; i--;)
        if (is_same_host(merge_member(capture, host_at(capture, i).member)->run, run))
            return i;

    struct topology *all = capture->run->topology;
    struct host host = {member, all->cpus->len, all->core_count};
    for (guint i = 0; i < run->topology->cpus->len; i++) {
        struct cpu cpu = g_array_index(run->topology->cpus, struct cpu, i);
        cpu.number += hosts->len * WIRE_CPU_LIMIT;
        cpu.core += host.first_core;
        g_array_append_val(all->cpus, cpu);
    }
    all->core_count += run->topology->core_count;
    all->threads_per_core = MAX(all->threads_per_core, run->topology->threads_per_core);
    g_array_append_val(hosts, host);
    return hosts->len - 1;
}

static uint64_t shift_tick(uint64_t tick, const struct capture *own)
{
    return tick ? tick - MIN(tick, own->origin_tick) + ORIGIN_TICK : 0;
}

/* In the order of their tids, which the views keep. */
static void add_threads(struct capture *capture, unsigned member)
{
    const struct capture *own = merge_member(capture, member);
    g_autoptr(GArray) tids = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_vals(tids, own->threads.keys, own->threads.count);
    g_array_sort(tids, order_uint64s);
    for (guint i = 0; i < tids->len; i++) {
        int32_t tid = (int32_t)g_array_index(tids, uint64_t, i);
        struct capture_thread thread = *capture_thread(own, tid);
        int32_t number = merge_thread_number(capture, member, tid);
        thread.pid = merge_thread_number(capture, member, thread.pid);
        thread.born_tick = shift_tick(thread.born_tick, own);
        thread.ended_tick = shift_tick(thread.ended_tick, own);
        *(struct capture_thread *)numbering_at(&capture->threads, (uint32_t)number) = thread;
    }
}

static void add_totals(struct capture *capture, unsigned member, uint32_t index)
{
    const struct capture *own = merge_member(capture, member);
    const struct capture_event *more = &own->events[merge_member_event(capture, member, index)];
    struct capture_event *event = &capture->events[index];
    if (!member) {
        event->has_total = true;
        event->total.by_cpu = g_new0(uint64_t, capture->run->topology->cpus->len + 1);
    }
    event->samples += more->samples;
    event->throttles += more->throttles;
    event->has_total &= more->has_total;
    event->total_without_cpu += more->total_without_cpu;
    event->has_inferred_samples |= more->has_inferred_samples;
    event->total.running_ns += more->total.running_ns;
    event->total.possible_ns += more->total.possible_ns;
    uint64_t *by_cpu =
        event->total.by_cpu + host_at(capture, merge_host_of(capture, member)).first_cpu_index;
    for (guint i = 0; more->has_total && i < own->run->topology->cpus->len; i++)
        by_cpu[i] = own->run->counts_others ? MAX(by_cpu[i], more->total.by_cpu[i])
                                            : by_cpu[i] + more->total.by_cpu[i];
}

static void add_shapes(struct capture *capture, unsigned member)
{
    const struct capture *own = merge_member(capture, member);
    for (guint i = 0; i < own->shapes->len; i++) {
        struct site_shape site = g_array_index(own->shapes, struct site_shape, i);
        site.location = merge_location(capture, member, site.location);
        site.tid = site.tid == NO_ID ? NO_ID : merge_thread_number(capture, member, site.tid);
        site.cpu = merge_cpu_number(capture, member, site.cpu);
        site.tick = shift_tick(site.tick, own);
        g_array_append_val(capture->shapes, site);
    }
}

static void add_member(struct capture *capture, unsigned member)
{
    const struct capture *own = merge_member(capture, member);
    struct run *run = capture->run;
    run->started_us = MIN(run->started_us, own->run->started_us);
    run->watches_cpus |= own->run->watches_cpus;
    run->omits_cpus |= own->run->omits_cpus;
    run->counts_others |= own->run->counts_others;
    if (strcmp(run->host, own->run->host) != 0)
        run->host = "";
    capture->lacks_times |= own->lacks_times;
    capture->lacks_cpus |= own->lacks_cpus;
    capture->duration_ns = MAX(capture->duration_ns, own->duration_ns);
    capture->lost_records += own->lost_records;
    capture->has_unannounced_loss |= own->has_unannounced_loss;
    capture->has_end &= own->has_end;
    capture->is_growing |= own->is_growing;
    capture->was_killed |= own->was_killed;
    capture->damage.bytes += own->damage.bytes;
    add_threads(capture, member);
    add_shapes(capture, member);
    for (uint32_t event = 0; event < run->event_count; event++)
        add_totals(capture, member, event);
}

/* What the members need not share is the first one's. */
static struct capture *begin_merge(GPtrArray *members)
{
    const struct capture *first = members->pdata[0];
    struct capture *capture = capture_new(run_new());
    struct merge *merge = capture->merge = g_new0(struct merge, 1);
    merge->members = members;
    merge->events = g_malloc_n(members->len, sizeof *merge->events);
    merge->host_of = g_new(unsigned, members->len);
    merge->hosts = g_array_new(false, false, sizeof(struct host));
    numbering_init(&merge->tids, 0);
    numbering_init(&merge->images, sizeof(uint32_t));

    capture->kind = first->kind;
    capture->path = first->path;
    capture->imported_from = first->imported_from;
    capture->origin_tick = ORIGIN_TICK;
    capture->has_end = true;
    struct run *run = capture->run;
    run->host = first->run->host;
    run->machine = first->run->machine;
    run->kernel = first->run->kernel;
    run->subject = first->run->subject;
    run->environment = first->run->environment;
    run->started_us = first->run->started_us;
    memcpy(run->topology->cache_sizes, first->run->topology->cache_sizes,
           sizeof run->topology->cache_sizes);
    return capture;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct capture *a = *(struct capture *const *)left, *b = *(struct capture *const *)right;
    return ORDER((uint32_t)a->run->rank, (uint32_t)b->run->rank);
}

struct capture *merge_captures(GPtrArray *captures, const char *event, GError **error)
{
    g_ptr_array_sort(captures, compare_ranks);
    AUTO(capture) *capture = begin_merge(captures);
    if (captures->len > MEMBER_LIMIT) {
        error_usage(error, "at most %d inputs can be merged", MEMBER_LIMIT);
        return NULL;
    }
    if (!merge_events(captures, event, capture->run, capture->merge->events, error))
        return NULL;
    for (unsigned member = 0; member < captures->len; member++)
        capture->merge->host_of[member] = place_on_host(capture, member);
    merge_images(captures, capture, &capture->merge->images);
    for (unsigned member = 0; member < captures->len; member++)
        add_member(capture, member);
    return g_steal_pointer(&capture);
}

void merge_free(struct merge *merge)
{
    if (!merge)
        return;
    g_ptr_array_unref(merge->members);
    g_free(merge->events);
    g_free(merge->host_of);
    g_array_unref(merge->hosts);
    numbering_clear(&merge->tids);
    numbering_clear(&merge->images);
    g_free(merge);
}
