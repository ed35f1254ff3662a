#include "host/stat/stat.h"

#include <math.h>

#include "host/base/error.h"
#include "host/record/description.h"
#include "host/record/lateness.h"
#include "host/record/model.h"
#include "host/record/start.h"
#include "host/stat/layout.h"

struct counting {
    const struct stat_job *job;
    const struct signals *signals;
    struct stat_result *result;
    struct progress *progress;
    struct layout layout;
    struct ledger *whole, *interval; /* the second only with intervals */
    struct lateness lateness;
    unsigned run;
    uint64_t all_runs_ns, interval_start_ns;
};

static void end_interval(struct counting *counting, uint64_t end_ns)
{
    const struct stat_job *job = counting->job;
    struct stat_result *result = counting->result;
    struct period period = {(double)(end_ns - counting->interval_start_ns) / 1e9,
                            (double)end_ns / 1e9};
    estimates_add_units(result->units, counting->interval, job->by, period);
    ledger_clear(counting->interval);
    counting->interval_start_ns = end_ns;
    if (job->interval_ended) {
        job->interval_ended(result, job->context);
        g_ptr_array_set_size(result->units, 0);
    }
}

static bool take_total(struct counting *counting, struct message *message)
{
    struct wire_total total;
    if (!MESSAGE_TAKE(message, total))
        return false;

    /* Where no id is needed, the ledger does not grow with the threads. */
    if (counting->job->by != PER_THREAD && !counting->layout.guesses_cpus &&
        !counting->layout.has_family)
        total.tid = WIRE_NONE;
    if (ledger_add(counting->whole, counting->run, &total))
        return !counting->interval || ledger_add(counting->interval, counting->run, &total);
    message->excess = ledger_excess(counting->whole);
    return false;
}

static bool take(void *context, struct message *message)
{
    struct counting *counting = context;
    struct progress *progress = counting->progress;
    union {
        struct wire_round round;
        struct wire_late late;
        struct wire_name name;
        struct wire_number status;
    } body;
    if (message->type == WIRE_TOTAL)
        return take_total(counting, message);
    if ((message->type == WIRE_ROUND || message->type == WIRE_INTERVAL) &&
        MESSAGE_TAKE(message, body.round)) {
        progress->elapsed_ns = MAX(progress->elapsed_ns, body.round.elapsed_ns);
        if (message->type == WIRE_INTERVAL && counting->interval)
            end_interval(counting, progress->elapsed_ns);
    } else if (message->type == WIRE_LATE && MESSAGE_TAKE(message, body.late)) {
        lateness_add(&counting->lateness, &body.late);
    } else if (message->type == WIRE_NAME && MESSAGE_TAKE(message, body.name)) {
        g_hash_table_insert(counting->result->names, GINT_TO_POINTER(body.name.tid),
                            g_strndup(body.name.name, sizeof body.name.name));
    } else if (message->type == WIRE_DONE && MESSAGE_TAKE(message, body.status)) {
        progress->has_ended = progress->is_finished = true;
        if (body.status.value)
            progress_set_wait_status(progress, body.status.value);
    }

    /* The rest is about code and samples. */
    return !message->body.failed && message->type > WIRE_OFFLOADED && message->type <= WIRE_DONE;
}

static void notice(void *context, const char *text)
{
    const struct counting *counting = context;
    struct run *run = counting->result->run;
    if (!g_ptr_array_find_with_equal_func(run->notices, text, g_str_equal, NULL))
        run_notice(run, "%s", text);
}

static void pass_note(const char *text, void *context)
{
    const struct stat_job *job = ((const struct counting *)context)->job;
    if (job->noted)
        job->noted(text, job->context);
}

static bool check_something_counts(const struct stat_job *job, const struct stat_result *result,
                                   GError **error)
{
    for (guint i = 0; job->request->group && !result->agenda->slots->len && i < result->terms->len;
         i++) {
        const struct term *term = term_at(result->terms, i);
        if (term->kind == TERM_EVENT)
            return error_fail(error, "nothing in --group %s can be counted. It needs %s, but %s",
                              job->request->group, term->name, term->obstacle);
    }
    return true;
}

static bool draw_up(struct counting *counting, struct target *target, GError **error)
{
    const struct stat_job *job = counting->job;
    struct stat_result *result = counting->result;
    struct wishes wishes = job->wishes;
    wishes.is_model = result->is_model;
    result->processor = result->is_model ? *processor_knc() : target->processor;
    wishes.processor = &result->processor;
    wishes.events = job->request->events;
    wishes.groups = job->request->group;
    if (!(result->terms = wishes_resolve(&wishes, error)) ||
        !(result->run = description_of_run(target, job->request, job->topology, error)))
        return false;
    counting->layout.run = result->run;
    if (!wishes.processor->has_pmu && !wishes.events && !wishes.groups &&
        !(wishes.metrics && wishes.replace_default))
        run_notice(result->run, "No PMU is available, so only the kernel's own events were "
                                "counted. For cache misses, try --on model.");
    if (!result->is_model && !layout_try_events(&counting->layout, result->terms, error))
        return false;
    bool is_card = !result->is_model && processor_is_knc(wishes.processor);
    result->agenda = agenda_new(result->terms, is_card, job->repeats);
    return check_something_counts(job, result, error);
}

static bool start(struct counting *counting, struct target *target, GError **error)
{
    const struct stat_job *job = counting->job;
    struct stat_result *result = counting->result;
    counting->layout.target = target;
    if (!counting->run && !draw_up(counting, target, error))
        return false;
    if (job->run_begins)
        job->run_begins(counting->run, agenda_run_count(result->agenda), job->context);
    if (result->is_model) {
        g_autoptr(GPtrArray) events = agenda_events(result->agenda);
        return model_start_counting(target, job->endpoint, job->request, events, result->run,
                                    error);
    }
    AUTO(origins) *origins = origins_new();
    return start_prepare(target, job->request, origins, error) &&
           layout_start(&counting->layout, result->agenda, counting->run, error);
}

static struct ledger *new_ledger(const struct counting *counting)
{
    const struct stat_result *result = counting->result;
    struct ledger *ledger =
        ledger_new(result->agenda, result->run->topology, counting->job->request->cpus);
    ledger->has_family = counting->layout.has_family;
    return ledger;
}

static bool count_once(struct counting *counting, GError **error)
{
    const struct stat_job *job = counting->job;
    const struct request *request = job->request;
    struct progress *progress = counting->progress;
    *progress = (struct progress){0};
    AUTO(target) *target = target_open(job->endpoint, counting->signals, error);
    bool offloads = request->scope == WIRE_SCOPE_OFFLOAD;
    bool has_begun = target && start(counting, target, error);
    AUTO(offloader) *offloader =
        has_begun && offloads ? offloader_start(job->endpoint, request, counting->signals, error)
                              : NULL;
    if (!has_begun || (offloads && !offloader)) {
        progress_note_interruption(progress, counting->signals, error);
        return false;
    }
    if (!counting->whole) {
        counting->whole = new_ledger(counting);
        counting->interval = job->interval_ms ? new_ledger(counting) : NULL;
    }

    struct record_observer observer = {.noted = pass_note, .context = counting};
    struct parties parties = {
        target, request, offloader, {take, notice, progress, counting}, &observer};
    bool is_finished = follow(&parties, error);
    return is_finished && (!*progress->obstacle || error_fail(error, "%s", progress->obstacle));
}

/* A later run that is cut short would not compare with the earlier ones, so it is left out. */
static void count_all(struct counting *counting, GError **error)
{
    struct progress *progress = counting->progress;
    int status = 0;
    while (count_once(counting, error)) {
        bool is_cut = progress->signal || progress->stop_signal;
        if (is_cut && counting->run)
            return;
        if (counting->run && !status != !progress->exit_status)
            notice(counting, "The command failed in some of the runs, and not in others.");
        progress->exit_status = status = progress->exit_status ?: status;
        counting->all_runs_ns += progress->elapsed_ns;
        counting->result->is_complete =
            ++counting->run == agenda_run_count(counting->result->agenda) &&
            progress->signal != SIGKILL;
        if (counting->result->is_complete || is_cut)
            return;
    }
}

static void conclude(struct counting *counting)
{
    const struct stat_job *job = counting->job;
    struct stat_result *result = counting->result;
    if (counting->interval && counting->progress->is_finished)
        end_interval(counting, counting->progress->elapsed_ns);
    g_autoptr(GPtrArray) notices = lateness_notices(&counting->lateness, true);
    for (guint i = 0; i < notices->len; i++)
        notice(counting, notices->pdata[i]);
    if (counting->layout.guesses_cpus && (job->by == PER_CPU || job->by == PER_CORE))
        notice(counting, "Each thread's counts go to the CPU that it was last seen on, which is "
                         "exact only if it is pinned.");

    counting->whole->runs_read = counting->run;
    double seconds = counting->run ? (double)counting->all_runs_ns / 1e9 / counting->run : NAN;
    struct period period = {seconds, seconds};
    g_autoptr(GPtrArray) totals = g_ptr_array_new();
    estimates_add_units(totals, counting->whole, PER_RUN, period);
    result->total = totals->pdata[0];
    if (!counting->interval)
        estimates_add_units(result->units, counting->whole, job->by, period);
}

static bool check_job(const struct stat_job *job, GError **error)
{
    if (job->interval_ms && job->endpoint->model)
        return error_usage(error, "the model has no clock, so it has no intervals (-I)");
    if (job->interval_ms && job->repeats)
        return error_usage(error, "-I follows one run, so it excludes --runs");
    if (job->repeats && !job->request->command)
        return error_usage(error, "--runs needs a command to repeat");
    if (job->repeats && job->by == PER_THREAD)
        return error_usage(error, "threads have other ids in each run: with --runs, use --by cpu");
    if (job->by == PER_THREAD && (job->request->scope == WIRE_SCOPE_CPUS || job->request->cpus))
        return error_usage(error, "--by thread follows threads wherever they run, so it excludes "
                                  "-a and -C");
    return true;
}

struct stat_result *stat_run(const struct stat_job *job, struct progress *progress, GError **error)
{
    *progress = (struct progress){0};
    if (!check_job(job, error))
        return NULL;
    AUTO(signals) *own_signals = job->signals ? NULL : signals_hold();
    AUTO(stat_result) *result = g_new(struct stat_result, 1);
    *result = (struct stat_result){.by = job->by,
                                   .is_model = job->endpoint->model,
                                   .has_intervals = job->interval_ms,
                                   .units = g_ptr_array_new_with_free_func(g_free),
                                   .names = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autofree struct counting *counting = g_new0(struct counting, 1);
    counting->job = job;
    counting->signals = job->signals ?: own_signals;
    counting->result = result;
    counting->progress = progress;
    counting->layout.request = job->request;
    counting->layout.by = job->by;
    counting->layout.interval_ms = job->interval_ms;

    count_all(counting, error);
    if (!counting->whole)
        return NULL;
    conclude(counting);
    ledger_free(counting->whole);
    ledger_free(counting->interval);
    return g_steal_pointer(&result);
}

void stat_result_free(struct stat_result *result)
{
    if (!result)
        return;
    agenda_free(result->agenda);
    g_clear_pointer(&result->terms, g_ptr_array_unref);
    run_free(result->run);
    g_ptr_array_unref(result->units);
    g_hash_table_unref(result->names);
    g_free(result->total);
    g_free(result);
}

double stat_result_value(const struct stat_result *result, const char *name)
{
    int index = terms_find(result->terms, name);
    return index < 0 ? NAN : result->total->estimates[index].value;
}
