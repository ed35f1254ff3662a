#include "host/doctor/counters.h"

#include "events_knc/knc_table.h"
#include "events_knc/select.h"
#include "host/base/text.h"

/* The kernel hands out counters in the order of a group, from 0. The code fill leads its group,
 * unless it is said to fit either counter. */
#define STEADY "INSTRUCTIONS_EXECUTED"
#define CODE_FILL "L2_CODE_READ_MISS_MEM_FILL"

/* Well past a core's L2, and the same instructions in every run. */
#define LONE_THREAD "--threads 1 --footprint 16M --cpu %u "

#define ONE_AT_A_TIME TRIAL_REMEDY "record one event at a time, with -e. " SEND_RESULT

enum { PERIOD = 100003, FEWEST_TO_JUDGE = 1000, FEWEST_CODE_FILLS = 20 };

static const double TOLERANCE = 0.1;

/* The second CPU: on a card, the first is on the core that the agent uses. */
static const struct cpu *busy_cpu(const struct bench *bench)
{
    GArray *cpus = bench->survey->topology->cpus;
    return &g_array_index(cpus, struct cpu, cpus->len > 1);
}

/* The first `sampled` of them are sampled, and the rest only counted. */
static GPtrArray *events_named(const char *names, unsigned sampled)
{
    GPtrArray *events = events_select(processor_knc(), names, NULL, NULL);
    for (guint i = 0; i < events->len; i++)
        ((struct event *)events->pdata[i])->sampled = i < sampled;
    return events;
}

static struct trial *try_events(struct bench *bench, const char *name, GPtrArray *events)
{
    g_autofree char *options = g_strdup_printf(LONE_THREAD "--passes 2", busy_cpu(bench)->number);
    return trial_run(bench, name, (struct request){.chosen = events, .period = PERIOD}, options);
}

/* The workload's own code is tiny. The kernel's is pushed out of L2 between ticks. */
static GPtrArray *with_code_fill(const struct bench *bench)
{
    return events_named(
        bench->survey->may_count_kernel ? STEADY "," CODE_FILL ":uk" : STEADY "," CODE_FILL, 1);
}

/* Returns the count if the counter works, or 0. */
static uint64_t check_counter_0(struct bench *bench)
{
    g_autoptr(GPtrArray) events = events_named(STEADY, 1);
    AUTO(trial) *trial = try_events(bench, "counter-0", events);
    if (!trial)
        return 0;
    g_autoptr(GString) text = g_string_new(NULL);
    bool works = trial_describe(trial, 0, text);
    checks_add(bench->checks, "counter-0", works ? CHECK_OK : CHECK_FAULT,
               works ? NULL : TRIAL_REMEDY "-e cpu-clock still samples time. " SEND_RESULT, "%s%s",
               text->str, trial->exit_status ? trial->said : "");
    return works ? trial_count(trial, 0) : 0;
}

static bool check_counter_1(struct bench *bench, const struct trial *trial, uint64_t on_counter_0)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool works = trial_describe(trial, 0, text);
    double ratio = on_counter_0 ? (double)trial_count(trial, 0) / (double)on_counter_0 : 1;
    if (works && ABS(ratio - 1) > TOLERANCE) {
        g_string_append_printf(text, ": %.2f times counter 0's count of the same work", ratio);
        works = false;
    }
    checks_add(bench->checks, "counter-1", works ? CHECK_OK : CHECK_FAULT,
               works ? NULL : ONE_AT_A_TIME, "%s", text->str);
    return works;
}

static void check_both_counters(struct bench *bench)
{
    g_autoptr(GPtrArray) events = events_named(STEADY ",DATA_READ", 2);
    AUTO(trial) *trial = try_events(bench, "both-counters", events);
    if (!trial)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    bool works = trial_describe(trial, 0, text);
    works &= trial_describe(trial, 1, g_string_append(text, "; "));
    checks_add(bench->checks, "both-counters", works ? CHECK_OK : CHECK_FAULT,
               works ? NULL : ONE_AT_A_TIME, "%s", text->str);
}

static void note_code_fill(struct bench *bench, uint64_t on_counter_0)
{
    g_autoptr(GPtrArray) events = with_code_fill(bench);
    ((struct event *)events->pdata[1])->counters = KNC_EITHER_COUNTER;
    AUTO(trial) *trial = try_events(bench, "code-fill", events);
    if (!trial)
        return;
    uint64_t on_counter_1 = trial_count(trial, 1);
    checks_add(bench->checks, "code-fill", CHECK_NOTE, NULL,
               CODE_FILL " (0x10f5) counted %s on counter 0 and %s on counter 1%s",
               text_count(on_counter_0).chars, text_count(on_counter_1).chars,
               on_counter_0 < FEWEST_CODE_FILLS ? ", which settles nothing"
               : !on_counter_1 ? ", so it does need counter 0, where micprof keeps it"
                               : "; micprof keeps it on counter 0");
}

struct spread {
    uint64_t busy, idle; /* the latter for each sibling */
};

static struct spread spread_of(const struct trial *trial, unsigned event, const GPtrArray *core)
{
    struct spread spread = {trial_count_on(trial, event, core->pdata[0])};
    for (guint i = 1; i < core->len; i++)
        spread.idle += trial_count_on(trial, event, core->pdata[i]);
    spread.idle /= core->len - 1;
    return spread;
}

static char *word_spread(struct spread spread)
{
    if (!spread.busy)
        return g_strdup_printf("%s against the busy thread's 0", text_count(spread.idle).chars);
    return g_strdup_printf("%s of the busy thread's %s",
                           text_percent((double)spread.idle / (double)spread.busy).chars,
                           text_count(spread.busy).chars);
}

/* Event `index` counts in user mode, and the next in both modes. */
static void report_siblings(struct bench *bench, const struct trial *trial, unsigned index,
                            const GPtrArray *core)
{
    const struct run_event *event = &trial->capture->run->events[index];
    struct spread user = spread_of(trial, index, core), all = spread_of(trial, index + 1, core);
    bool is_shared = 2 * all.idle > all.busy;
    bool is_surprise = all.busy >= FEWEST_TO_JUDGE && event->scope != SCOPE_UNKNOWN &&
                       is_shared != (event->scope == SCOPE_CORE);
    const char *remedy = is_shared ? "micprof takes this event for a thread's own, so do not trust "
                                     "its sums over a core. " SEND_RESULT
                                   : "micprof takes this event for the whole core's, so do not "
                                     "trust its figures by core. " SEND_RESULT;
    g_autofree char *in_user = word_spread(user), *in_all = word_spread(all);
    checks_add(bench->checks, "idle-siblings", is_surprise ? CHECK_WARNING : CHECK_NOTE,
               is_surprise ? remedy : NULL, "%s: %s in user mode, and %s in both modes",
               event->name, in_user, in_all);
}

/* The busy CPU, and then its siblings. */
static GPtrArray *busy_core(const struct bench *bench, GString *list)
{
    const struct cpu *busy = busy_cpu(bench);
    GArray *cpus = bench->survey->topology->cpus;
    GPtrArray *core = g_ptr_array_new();
    for (guint i = 0; i < cpus->len; i++) {
        struct cpu *cpu = &g_array_index(cpus, struct cpu, i);
        if (cpu->core != busy->core)
            continue;
        g_ptr_array_insert(core, cpu == busy ? 0 : -1, cpu);
        g_string_append_printf(list, "%s%u", list->len ? "," : "", cpu->number);
    }
    return core;
}

#define IN_EACH_MODE(name) name "," name ":uk,"

static void check_idle_siblings(struct bench *bench)
{
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GPtrArray) core = busy_core(bench, list);
    if (core->len < 2 || !bench->survey->may_count_cpus) {
        checks_add(bench->checks, "idle-siblings", CHECK_SKIPPED,
                   core->len < 2 ? "Bring all CPUs online"
                                 : "Try again as root, with --on root@CARD",
                   "it needs to count on a busy CPU's idle siblings");
        return;
    }
    g_autoptr(GPtrArray) events =
        events_named(IN_EACH_MODE(STEADY) IN_EACH_MODE("CPU_CLK_UNHALTED")
                         IN_EACH_MODE("L2_DATA_READ_MISS_MEM_FILL") IN_EACH_MODE("HWP_L2MISS")
                             IN_EACH_MODE("L2_VICTIM_REQ_WITH_DATA") IN_EACH_MODE("SNP_HIT_L2"),
                     1);
    AUTO(id_set) *cpus = id_set_parse(list->str);
    g_autofree char *options = g_strdup_printf(LONE_THREAD "--seconds 2", busy_cpu(bench)->number);
    struct request request = {.chosen = events, .scope = WIRE_SCOPE_CPUS, .cpus = cpus};
    AUTO(trial) *trial = trial_run(bench, "idle-siblings", request, options);
    for (guint i = 0; trial && i < events->len; i += 2)
        report_siblings(bench, trial, i, core);
}

void counters_check(struct bench *bench)
{
    uint64_t on_counter_0 = check_counter_0(bench);
    g_autoptr(GPtrArray) events = with_code_fill(bench);
    AUTO(trial) *trial = try_events(bench, "counter-1", events);
    if (!trial || !check_counter_1(bench, trial, on_counter_0) || !on_counter_0) {
        checks_add(bench->checks, "both-counters", CHECK_SKIPPED, "Mend the faults above",
                   "this and the other trials need two counters that work");
        return;
    }
    check_both_counters(bench);
    note_code_fill(bench, trial_count(trial, 1));
    check_idle_siblings(bench);
}
