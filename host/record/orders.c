#include "host/record/orders.h"

/* Linux 2.6.38 has no dummy event. This one never fires on x86. */
const struct perf_event_attr orders_idle_event = {.type = PERF_TYPE_SOFTWARE,
                                                  .size = WIRE_ATTR_SIZE,
                                                  .config = PERF_COUNT_SW_EMULATION_FAULTS,
                                                  .disabled = true,
                                                  .exclude_kernel = true};

int orders_send(struct orders *orders, struct wire_counter counter,
                const struct perf_event_attr *attr, const struct id_set *cpus,
                const struct id_set *also_in)
{
    GArray *online = orders->topology->cpus;
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; orders->is_per_cpu && i < online->len; i++) {
        uint32_t number = g_array_index(online, struct cpu, i).number;
        if (id_set_has(cpus, number) && id_set_has(also_in, number))
            g_array_append_val(numbers, number);
    }
    if (!orders->is_per_cpu)
        g_array_append_vals(numbers, &(int32_t){WIRE_NONE}, 1);
    if (counter.role == WIRE_ROLE_GUARD || counter.role == WIRE_ROLE_UNCLONE) /* one will do */
        g_array_set_size(numbers, MIN(numbers->len, 1));
    memcpy(counter.attr, attr, sizeof counter.attr);
    session_send(orders->target->session, WIRE_COUNTER, &counter, sizeof counter, numbers->data,
                 numbers->len * sizeof(uint32_t));
    return orders->count++;
}

void orders_complete_attr(const struct orders *orders, struct perf_event_attr *attr)
{
    attr->read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID;
    attr->inherit = orders->method == WIRE_METHOD_INHERIT;
    attr->enable_on_exec = orders->request->scope == WIRE_SCOPE_COMMAND;
}

void orders_send_event(struct orders *orders, struct wire_counter counter,
                       const struct perf_event_attr *attrs, bool is_exclusive, const int *leaders,
                       int *numbers)
{
    for (unsigned type = 0; type < orders->target->processor.core_type_count; type++) {
        struct perf_event_attr attr = attrs[type];
        numbers[type] = WIRE_NONE;
        if (!attr.size)
            continue;
        counter.leader = leaders ? leaders[type] : WIRE_NONE;
        bool leads = counter.leader == WIRE_NONE;
        orders_complete_attr(orders, &attr);
        attr.disabled = leads; /* the card's kernel would never enable a sibling */
        attr.exclusive = is_exclusive;
        attr.pinned = orders->pins && leads && counter.turn == 0;
        attr.enable_on_exec &= leads && counter.turn <= 0;
        numbers[type] = orders_send(orders, counter, &attr, orders->target->core_type_cpus[type],
                                    orders->request->cpus);

        /* A software event that follows its task sees all core types. */
        if (attr.type == PERF_TYPE_SOFTWARE && !orders->is_per_cpu)
            break;
    }
}

/* A card's boot core, which holds CPU 0, is the one that offloaded programs leave alone. */
static int32_t choose_home(const struct target *target, const struct topology *topology,
                           struct wire_start *start)
{
    const struct cpu *boot = topology_cpu(topology, 0);
    if (!boot || !processor_is_knc(&target->processor))
        return WIRE_NONE;
    for (guint i = 0; i < topology->cpus->len && start->home_count < WIRE_HOME_CPUS; i++) {
        const struct cpu *cpu = &g_array_index(topology->cpus, struct cpu, i);
        if (cpu->core == boot->core)
            start->home_cpus[start->home_count++] = cpu->number;
    }
    return (int32_t)boot->core;
}

int32_t orders_complete_start(const struct orders *orders, struct wire_start *start)
{
    start->scope = orders->request->scope;
    start->method = orders->method;
    start->pid = orders->request->pid;
    return choose_home(orders->target, orders->topology, start);
}
