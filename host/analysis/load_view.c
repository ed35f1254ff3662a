#include "host/analysis/load_view.h"

#include "host/analysis/wording.h"

static struct cell id_cell(int64_t id)
{
    return cell_integer(CELL_ID, id, id != NO_ID);
}

static void put_thread(const struct profile *profile, int64_t tid, struct table *table)
{
    const struct capture_thread *thread = capture_thread(profile->capture, (int32_t)tid);
    TABLE_PUT(table, {{"tid", "TID"}, id_cell(tid)},
              {{"pid", "PID"}, id_cell(thread ? thread->pid : NO_ID)},
              {{"name", "NAME"}, cell_text(thread && *thread->name ? thread->name : NULL)});
}

static void put_cpu(const struct topology *topology, int64_t number, struct table *table)
{
    const struct cpu *cpu = topology_cpu(topology, number);
    TABLE_PUT(table, {{"cpu", "CPU"}, id_cell(number)},
              {{"core", "CORE"}, id_cell(cpu ? (int64_t)cpu->core : NO_ID)});
}

static void put_core(const struct topology *topology, int64_t core, struct table *table)
{
    g_autoptr(GString) cpus = g_string_new(NULL);
    for (guint i = 0; i < topology->cpus->len; i++) {
        const struct cpu *cpu = &g_array_index(topology->cpus, struct cpu, i);
        if (cpu->core == core)
            g_string_append_printf(cpus, "%s%u", cpus->len ? "," : "", cpu->number);
    }
    TABLE_PUT(table, {{"core", "CORE"}, id_cell(core)},
              {{"cpus", "CPUS"}, cell_text(cpus->len ? cpus->str : NULL)});
}

static void put_row(const struct profile *profile, enum unit unit, const struct load *load,
                    const struct promotions *promotions, struct table *table)
{
    const struct run_event *event = profile->event;
    if (unit == UNIT_THREAD)
        put_thread(profile, load->id, table);
    else if (unit == UNIT_CPU)
        put_cpu(profile->capture->run->topology, load->id, table);
    else
        put_core(profile->capture->run->topology, load->id, table);

    bool has_core_value = unit == UNIT_CORE && event->scope == SCOPE_CORE;
    double share = (double)load->all.events / (double)MAX(profile->total.events, 1);
    TABLE_PUT(table,
              {{"share", has_core_value ? NULL : "SHARE"}, cell_real(CELL_SHARE, share, true)},
              {{"attributed", has_core_value ? NULL : wording_title(event)},
               wording_amount_cell(event, load->all.events)},
              {{"raw"}, wording_amount_cell(event, load->all.events)});
    if (has_core_value)
        TABLE_PUT(table, {{"core_value", wording_title(event)}, cell_count(load->largest_cpu)});
    TABLE_PUT(table, {{"samples", "SAMPLES"}, cell_count(load->all.samples)});
    if (promotions)
        TABLE_PUT(table, {{"promoted_ceiling", "PROMOTED AT MOST"},
                          promotions_of_core(promotions, load->id)});
    table_end_row(table);
}

void load_view_fill(const struct profile *profile, enum unit unit,
                    const struct promotions *promotions, struct table *table)
{
    g_autoptr(GArray) loads = loads_by(profile, unit);
    put_row(profile, unit, &(struct load){0}, promotions, table);
    for (guint i = 0; i < loads->len; i++)
        put_row(profile, unit, &g_array_index(loads, struct load, i), promotions, table);
}
