#include "tests/card_kernel/truth.h"

#include <inttypes.h>

#include "tests/card_kernel/command.h"
#include "tests/card_kernel/events.h"

static void put_number(GString *json, const char *key, int64_t value)
{
    g_string_append_printf(json, "\"%s\":%" PRId64 ",", key, value);
}

/* Ends an object or an array, each of whose members ends with a comma. */
static void close_with(GString *json, const char *bracket)
{
    if (json->str[json->len - 1] == ',')
        g_string_truncate(json, json->len - 1);
    g_string_append(json, bracket);
}

static void put_counts(GString *json, const char *key, const uint64_t *counts)
{
    g_string_append_printf(json, "\"%s\":{", key);
    for (unsigned kind = 0; kind < card.scenario.kind_count; kind++) {
        g_autofree char *name = scenario_kind_name(card.scenario.kinds[kind]);
        put_number(json, name, (int64_t)counts[kind]);
    }
    close_with(json, "},");
}

static void put_tally(GString *json, const struct tally *tally)
{
    put_counts(json, "happened", tally->happened);
    put_counts(json, "counted", tally->counted);
    put_counts(json, "samples", tally->samples);
}

static void put_cpus(GString *json)
{
    struct tally sum = {0};
    g_string_append(json, "\"cpus\":[");
    for (const struct cpu *cpu = card.cpus; cpu < card.cpus + card.cpu_count; cpu++) {
        g_string_append_c(json, '{');
        put_number(json, "cpu", cpu->number);
        put_number(json, "core", cpu->core);
        put_tally(json, &cpu->tally);
        close_with(json, "},");
        for (unsigned kind = 0; kind < KIND_LIMIT; kind++) {
            sum.happened[kind] += cpu->tally.happened[kind];
            sum.counted[kind] += cpu->tally.counted[kind];
            sum.samples[kind] += cpu->tally.samples[kind];
        }
    }
    close_with(json, "],");
    put_tally(json, &sum);
}

static void put_threads(GString *json)
{
    g_string_append(json, "\"threads\":[");
    for (guint i = 0; i < card.tasks->len; i++) {
        const struct task *task = card.tasks->pdata[i];
        if (task->plan->sleeps)
            continue;
        g_string_append_c(json, '{');
        put_number(json, "pid", task->process->program->pid);
        put_number(json, "tid", task->tid);
        put_tally(json, &task->tally);
        close_with(json, "},");
    }
    close_with(json, "],");
}

static void put_inheritance(GString *json, const char *key, const struct inheritance *inheritance)
{
    g_string_append_printf(json, "\"%s\":{\"cpus\":[", key);
    for (int cpu = 0; cpu < card.cpu_count; cpu++)
        if (CPU_ISSET(cpu, &inheritance->affinity))
            g_string_append_printf(json, "%d,", cpu);
    close_with(json, "],");
    put_number(json, "descriptors", (int64_t)inheritance->descriptors.rlim_cur);
    put_number(json, "niceness", inheritance->niceness);
    close_with(json, "},");
}

/* Inherited events that will go on after the agent's descriptors are closed. */
static int64_t count_left_running(void)
{
    int64_t count = 0;
    for (guint i = 0; i < card.root_events->len; i++) {
        const struct event *root = card.root_events->pdata[i], *child;
        TAILQ_FOREACH (child, &root->children, in_root)
            count += event_is_on(child) && event_is_on(child->leader);
    }
    return count;
}

void truth_write(void)
{
    const char *path = g_getenv("CARD_TRUTH");
    if (!path || command_is_caller())
        return;
    command_watch();
    g_autoptr(GString) json = g_string_new("{");
    put_number(json, "elapsed_ns", (int64_t)(card.now_ns - card.boot_ns));
    put_number(json, "link_bytes", (int64_t)card.figures.link_bytes);
    put_number(json, "file_bytes", (int64_t)card.figures.file_bytes);
    put_number(json, "lost", (int64_t)card.figures.lost);
    put_number(json, "throttles", (int64_t)card.figures.throttles);
    put_number(json, "ipis", (int64_t)card.figures.ipis);
    put_number(json, "most_descriptors", card.figures.most_descriptors);
    put_number(json, "most_locked_pages", card.figures.most_locked_pages);
    put_number(json, "left_running", count_left_running());
    put_inheritance(json, "agent", &card.own);
    put_inheritance(json, "command", &card.commands);
    put_cpus(json);
    put_threads(json);
    close_with(json, "}\n");
    if (!g_file_set_contents_full(
            path, json->str, (gssize)json->len,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0644, NULL))
        card_fail("cannot write %s", path);
}
