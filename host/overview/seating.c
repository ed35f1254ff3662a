#include "host/overview/seating.h"

#include "host/balance/agent_core.h"
#include "host/balance/team.h"
#include "host/profile/members.h"

static void put_member(const char *name, unsigned host, struct table *table)
{
    TABLE_PUT(table, {{"name"}, cell_text(name)}, {{"host"}, cell_count(host)});
    table_end_row(table);
}

static void put_thread(const struct capture *capture, const struct agent_core *agent, int64_t tid,
                       struct table *table)
{
    const struct capture_thread *thread = capture_thread(capture, (int32_t)tid);
    struct origin own = merge_thread(capture, tid);
    TABLE_PUT(table, {{"member"}, cell_count(own.member)},
              {{"tid"}, cell_integer(CELL_ID, own.id, own.id != NO_ID)},
              {{"name"}, cell_text(thread && *thread->name ? thread->name : NULL)});
    agent_core_put(agent, agent_core_was_shared_by(agent, tid), table);
    table_end_row(table);
}

static void put_cpu(const struct capture *capture, const struct agent_core *agent,
                    const struct cpu *cpu, struct table *table)
{
    struct origin own = merge_cpu(capture, cpu->number);
    TABLE_PUT(table, {{"host"}, cell_count(merge_host_of(capture, own.member))},
              {{"host_name"}, cell_text(own.run ? own.run->host : NULL)},
              {{"core"}, cell_integer(CELL_ID, merge_core(capture, cpu->core).id, true)},
              {{"thread"}, cell_integer(CELL_ID, cpu->thread, true)},
              {{"cpu"}, cell_integer(CELL_ID, own.id, true)});
    agent_core_put(agent, agent_core_is(agent, cpu->core), table);
    table_end_row(table);
}

static void put_seat(uint32_t thread, const struct cpu *cpu, const GArray *cpus,
                     struct table *table)
{
    TABLE_PUT(
        table, {{"thread"}, cell_count(thread)},
        {{"cpu"}, cell_integer(CELL_ID, cpu ? cpu - (const struct cpu *)cpus->data : 0, cpu)});
    table_end_row(table);
}

void seating_fill(const struct profile *profile, struct seating_tables tables)
{
    const struct capture *capture = profile->capture;
    const struct topology *topology = capture->run->topology;
    AUTO(agent_core) *agent = agent_core_find(profile);

    put_member(NULL, 0, tables.members);
    for (unsigned member = 0; member < merge_member_count(capture); member++) {
        g_autofree char *name = members_name(capture, member);
        put_member(name, merge_host_of(capture, member), tables.members);
    }

    put_cpu(capture, agent, &(struct cpu){0}, tables.cpus);
    for (guint i = 0; i < topology->cpus->len; i++)
        put_cpu(capture, agent, &g_array_index(topology->cpus, struct cpu, i), tables.cpus);

    struct numbering rows;
    numbering_init(&rows, 0);
    AUTO(team) *team = team_find(profile);
    g_autoptr(GArray) threads = team_with_all_threads(team, profile);
    put_thread(capture, agent, NO_ID, tables.threads);
    for (guint i = 0; i < threads->len; i++) {
        int64_t tid = g_array_index(threads, struct load, i).id;
        numbering_add(&rows, (uint32_t)tid);
        put_thread(capture, agent, tid, tables.threads);
    }

    put_seat(0, NULL, topology->cpus, tables.seats);
    for (uint32_t i = 0; i < profile->seats.count; i++) {
        const struct seat *seat = numbering_value(&profile->seats, i);
        put_seat(numbering_find(&rows, (uint32_t)seat->tid), topology_cpu(topology, seat->cpu),
                 topology->cpus, tables.seats);
    }
    numbering_clear(&rows);
}
