#include "host/views/load_view.h"

#include "host/balance/agent_core.h"
#include "host/profile/members.h"
#include "host/profile/wording.h"

struct load_view {
    const struct profile *profile;
    const struct promotions *promotions;
    const struct agent_core *agent;
    bool are_ranks;
    unsigned *thread_counts; /* with samples, for each member */
    struct table *table;
};

static struct cell id_cell(int64_t id)
{
    return cell_integer(CELL_ID, id, id != NO_ID);
}

static void put_thread(const struct load_view *view, int64_t tid)
{
    const struct capture *capture = view->profile->capture;
    const struct capture_thread *thread = capture_thread(capture, (int32_t)tid);
    struct origin own = merge_thread(capture, tid);
    if (capture->merge)
        members_put(capture, own.member, view->are_ranks, view->table);
    TABLE_PUT(view->table, {{"tid", "TID"}, id_cell(own.id)},
              {{"pid", "PID"}, id_cell(thread ? merge_thread(capture, thread->pid).id : NO_ID)},
              {{"name", "NAME"}, cell_text(thread && *thread->name ? thread->name : NULL)});
    agent_core_put(view->agent, agent_core_was_shared_by(view->agent, tid), view->table);
}

static void put_cpu(const struct load_view *view, int64_t number)
{
    const struct capture *capture = view->profile->capture;
    const struct cpu *cpu = topology_cpu(capture->run->topology, number);
    int64_t core = cpu ? (int64_t)cpu->core : NO_ID;
    struct origin own = merge_cpu(capture, number);
    if (capture->merge)
        members_put_host(capture, own.run, view->table);
    TABLE_PUT(view->table, {{"cpu", "CPU"}, id_cell(own.id)},
              {{"core", "CORE"}, id_cell(merge_core(capture, core).id)});
    agent_core_put(view->agent, agent_core_is(view->agent, core), view->table);
}

static void put_core(const struct load_view *view, int64_t core)
{
    const struct capture *capture = view->profile->capture;
    struct origin own = merge_core(capture, core);
    g_autoptr(GString) cpus = g_string_new(NULL);
    for (guint i = 0; own.run && i < own.run->topology->cpus->len; i++) {
        const struct cpu *cpu = &g_array_index(own.run->topology->cpus, struct cpu, i);
        if (cpu->core == own.id)
            g_string_append_printf(cpus, "%s%u", cpus->len ? "," : "", cpu->number);
    }
    if (capture->merge)
        members_put_host(capture, own.run, view->table);
    TABLE_PUT(view->table, {{"core", "CORE"}, id_cell(own.id)},
              {{"cpus", "CPUS"}, cell_text(cpus->len ? cpus->str : NULL)});
    agent_core_put(view->agent, agent_core_is(view->agent, core), view->table);
}

static void put_rank(const struct load_view *view, int64_t member)
{
    members_put(view->profile->capture, member, view->are_ranks, view->table);
}

static void put_rank_details(const struct load_view *view, const struct load *load)
{
    const struct capture *own = merge_member(view->profile->capture, load->id);
    TABLE_PUT(
        view->table,
        {{"waiting", "WAITING"},
         wording_amount_cell(view->profile->event, load->all.events - load->working.events)},
        {{"threads", "THREADS"},
         cell_integer(CELL_COUNT, view->thread_counts[load->id], own->kind != CAPTURE_TABLE)},
        {{NULL, "ELAPSED"}, cell_integer(CELL_DURATION, own->duration_ns, !own->lacks_times)},
        {{"seconds"}, cell_real(CELL_REAL, (double)own->duration_ns / 1e9, !own->lacks_times)},
        {{"whole", capture_is_complete(view->profile->capture) ? NULL : "WHOLE"},
         cell_flag(capture_is_complete(own))});
}

static void put_row(const struct load_view *view, enum unit unit, const struct load *load)
{
    static void (*const put_name[])(const struct load_view *,
                                    int64_t) = {[UNIT_THREAD] = put_thread,
                                                [UNIT_CPU] = put_cpu,
                                                [UNIT_CORE] = put_core,
                                                [UNIT_RANK] = put_rank};
    const struct profile *profile = view->profile;
    const struct run_event *event = profile->event;
    struct table *table = view->table;
    put_name[unit](view, load->id);

    bool has_core_value = unit == UNIT_CORE && event->scope == SCOPE_CORE;
    double share = profile_share(profile, (double)load->all.events);
    TABLE_PUT(table,
              {{"share", has_core_value ? NULL : "SHARE"}, cell_real(CELL_SHARE, share, true)},
              {{"attributed", has_core_value ? NULL : wording_title(event)},
               wording_amount_cell(event, load->all.events)},
              {{"raw"}, wording_amount_cell(event, load->all.events)});
    if (has_core_value)
        TABLE_PUT(table, {{"core_value", wording_title(event)}, cell_count(load->largest_cpu)});
    TABLE_PUT(table, {{"samples", "SAMPLES"}, cell_count(load->all.samples)});
    if (unit == UNIT_RANK)
        put_rank_details(view, load);
    if (view->promotions)
        TABLE_PUT(table, {{"promoted_ceiling", "PROMOTED AT MOST"},
                          promotions_of_core(view->promotions, load->id)});
    table_end_row(table);
}

static unsigned *count_threads(const struct profile *profile)
{
    unsigned *counts = g_new0(unsigned, merge_member_count(profile->capture));
    g_autoptr(GArray) threads = loads_by(profile, UNIT_THREAD);
    for (guint i = 0; i < threads->len; i++) {
        struct origin own =
            merge_thread(profile->capture, g_array_index(threads, struct load, i).id);
        counts[own.member] += own.id > IDLE_TID;
    }
    return counts;
}

void load_view_fill(const struct profile *profile, enum unit unit,
                    const struct promotions *promotions, struct table *table)
{
    AUTO(agent_core) *agent = unit == UNIT_RANK ? NULL : agent_core_find(profile);
    g_autofree unsigned *thread_counts = count_threads(profile);
    struct load_view view = {profile,       promotions, agent, members_are_ranks(profile->capture),
                             thread_counts, table};
    agent_core_describe(agent, profile, table);
    g_autoptr(GArray) loads = loads_by(profile, unit);
    put_row(&view, unit, &(struct load){0});
    for (guint i = 0; i < loads->len; i++)
        put_row(&view, unit, &g_array_index(loads, struct load, i));
}
