#include "host/balance/agent_core.h"

#include "host/base/text.h"
#include "host/capture/merge.h"
#include "host/profile/loads.h"

static void find_sharers(struct agent_core *agent, const struct profile *profile)
{
    struct numbering there; /* working events on an agent's core, by tid */
    numbering_init(&there, sizeof(uint64_t));
    for (uint32_t i = 0; i < profile->seats.count; i++) {
        const struct seat *seat = numbering_value(&profile->seats, i);
        const struct cpu *cpu = topology_cpu(profile->capture->run->topology, seat->cpu);
        if (cpu && agent->is_taken[cpu->core] &&
            merge_thread(profile->capture, seat->tid).id > IDLE_TID)
            *(uint64_t *)numbering_at(&there, seat->tid) += seat->working.events;
    }
    g_autoptr(GArray) threads = loads_by(profile, UNIT_THREAD);
    for (guint i = 0; i < threads->len; i++) {
        const struct load *thread = &g_array_index(threads, struct load, i);
        uint64_t events = *(uint64_t *)numbering_at(&there, thread->id);
        if (events && events >= thread->working.events / 10)
            numbering_add(&agent->sharers, thread->id);
    }
    numbering_clear(&there);
}

struct agent_core *agent_core_find(const struct profile *profile)
{
    const struct capture *capture = profile->capture;
    struct agent_core *agent = NULL;
    for (unsigned i = 0; i < merge_member_count(capture); i++) {
        int32_t core = merge_member(capture, i)->run->agent_core;
        if (core == WIRE_NONE)
            continue;
        if (!agent) {
            agent = g_new(struct agent_core, 1);
            agent->core_count = capture->run->topology->core_count;
            agent->is_taken = g_new0(bool, agent->core_count);
            numbering_init(&agent->sharers, 0);
        }
        agent->is_taken[merge_core_number(capture, i, core)] = true;
    }
    if (agent)
        find_sharers(agent, profile);
    return agent;
}

void agent_core_free(struct agent_core *agent)
{
    if (!agent)
        return;
    g_free(agent->is_taken);
    numbering_clear(&agent->sharers);
    g_free(agent);
}

bool agent_core_is(const struct agent_core *agent, int64_t core)
{
    return agent && core >= 0 && core < agent->core_count && agent->is_taken[core];
}

bool agent_core_was_shared_by(const struct agent_core *agent, int64_t tid)
{
    return agent && numbering_find(&agent->sharers, tid) != NUMBERING_NONE;
}

void agent_core_put(const struct agent_core *agent, bool is_marked, struct table *table)
{
    if (agent)
        TABLE_PUT(table, {{NULL, "*"}, cell_text(is_marked ? "*" : "")},
                  {{"with_agent"}, cell_flag(is_marked)});
}

void agent_core_describe(const struct agent_core *agent, const struct profile *profile,
                         struct table *table)
{
    if (!agent)
        return;
    const struct capture *capture = profile->capture;
    uint32_t sharers = agent->sharers.count;
    g_autofree char *core =
        capture->merge ? g_strdup("a core") : g_strdup_printf("core %d", capture->run->agent_core);
    table_fact(table, "threads_with_agent", cell_count(sharers), false);
    if (sharers)
        table_remark(table, REMARK_FINDING,
                     "%s thread%s (*) shared %s with micprof's agent, which takes cycles and cache "
                     "there. Leave that core free for a fair comparison.",
                     text_count(sharers).chars, text_plural(sharers), core);
    else
        table_remark(table, REMARK_HEADING,
                     "micprof's agent kept to %s (*), where no thread worked.", core);
}
