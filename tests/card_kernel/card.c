#include "tests/card_kernel/card.h"

#include <stdio.h>
#include <unistd.h>

#include "tests/card_kernel/command.h"
#include "tests/card_kernel/descriptors.h"
#include "tests/card_kernel/events.h"
#include "tests/card_kernel/tasks.h"

struct card card;

struct kept {
    void *object;
    GDestroyNotify destroy;
};

static GArray *kept;

void card_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "card kernel: %s\n", message);
    command_pass_on_failure();
    _exit(CARD_FAILED);
}

void *card_keep(void *object, GDestroyNotify destroy)
{
    g_array_append_vals(kept, &(struct kept){object, destroy}, 1);
    return object;
}

void *card_allocate(size_t size)
{
    return card_keep(g_malloc0(size), g_free);
}

GArray *card_array(size_t element_size)
{
    return card_keep(g_array_new(false, true, element_size), (GDestroyNotify)g_array_unref);
}

static GPtrArray *new_list(void)
{
    return card_keep(g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

static void destroy_kept(void *element)
{
    struct kept *entry = element;
    entry->destroy(entry->object);
}

/* CPU 0 and the last three are the last core. */
static void boot_cpus(void)
{
    int cores = (int)card.scenario.cores;
    card.cpu_count = 4 * cores;
    card.cpus = card_allocate(card.cpu_count * sizeof *card.cpus);
    for (int number = 0; number < card.cpu_count; number++) {
        struct cpu *cpu = &card.cpus[number];
        cpu->number = number;
        cpu->core = number ? (number - 1) / 4 : cores - 1;
        cpu->clock_offset_ns = (int64_t)((card_random() - 0.5) * card.scenario.skew_ms * 1e6);
        TAILQ_INIT(&cpu->runnable);
        events_init_contexts(cpu->contexts, NULL, cpu);
        CPU_SET(number, &card.own.affinity);
    }
}

void card_boot(const char *scenario)
{
    g_clear_pointer(&kept, g_array_unref);
    kept = g_array_new(false, false, sizeof(struct kept));
    g_array_set_clear_func(kept, destroy_kept);

    const uint64_t uptime_ns = 100000000000;
    card = (struct card){
        .now_ns = uptime_ns,
        .boot_ns = uptime_ns,
        .processes = new_list(),
        .tasks = new_list(),
        .root_events = new_list(),
        .mappings = new_list(),
        .task_of_tid = card_keep(g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref),
        .descriptors = card_array(sizeof(struct descriptor))};
    scenario_read(&card.scenario, scenario);
    card.random = (uint64_t)card.scenario.seed;
    card.own.descriptors = (struct rlimit){(rlim_t)card.scenario.soft_descriptors,
                                           (rlim_t)card.scenario.hard_descriptors};
    card.own.locked_memory.rlim_cur = card.own.locked_memory.rlim_max =
        (rlim_t)card.scenario.memlock_kb * 1024;

    boot_cpus();
    tasks_boot();
    if (card.scenario.rival)
        events_open_rival((uint64_t)card.scenario.rival);
}
