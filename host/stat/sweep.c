#include "host/stat/sweep.h"

#include <math.h>

#include "host/base/error.h"
#include "host/base/order.h"
#include "host/base/text.h"

struct sweeper {
    const struct sweep_job *job;
    const struct signals *signals;
    struct sweep *sweep;
    int stop_signal;
    char *last_refusal; /* why the point before could not even start; or NULL */
};

static char **fill_in_all(const GPtrArray *parameters, const unsigned *choices, char *const *texts)
{
    char **filled = texts ? g_new0(char *, g_strv_length((char **)texts) + 1) : NULL;
    for (size_t i = 0; texts && texts[i]; i++)
        filled[i] = parameters_fill_in(parameters, choices, texts[i]);
    return filled;
}

static struct stat_result *count_point(const struct sweeper *sweeper, const struct point *point,
                                       struct progress *progress, GError **error)
{
    const GPtrArray *parameters = sweeper->job->parameters;
    struct stat_job job = sweeper->job->stat;
    struct request request = *job.request;
    struct endpoint endpoint = *job.endpoint;
    g_auto(GStrv) command = fill_in_all(parameters, point->choices, request.command);
    g_auto(GStrv) variables = fill_in_all(parameters, point->choices, request.variables);
    g_autofree char *folder = parameters_fill_in(parameters, point->choices, request.folder);
    g_autofree char *model = parameters_fill_in(parameters, point->choices, endpoint.model);
    request.command = command;
    request.variables = variables;
    request.folder = folder;
    endpoint.model = model;

    struct setting settings[SWEEP_PARAMETER_LIMIT];
    for (guint i = 0; i < parameters->len; i++) {
        const struct parameter *parameter = parameters->pdata[i];
        settings[i] =
            (struct setting){parameter->name, parameter_number(parameter, point->choices[i])};
    }
    job.request = &request;
    job.endpoint = &endpoint;
    job.signals = sweeper->signals;
    job.topology = sweeper->sweep->first ? sweeper->sweep->first->run->topology : NULL;
    job.wishes.settings = settings;
    job.wishes.setting_count = parameters->len;
    job.wishes.replace_default = true;
    return stat_run(&job, progress, error);
}

/* `repeats` holds struct stat_unit. */
static struct spread spread_of(const GPtrArray *repeats, unsigned term)
{
    g_autofree double *values = g_new(double, repeats->len);
    struct spread spread = {{NAN, NAN, 1, NAN}, NAN, NAN, NAN};
    unsigned count = 0;
    double sum = 0, squares = 0;
    for (guint i = 0; i < repeats->len; i++) {
        const struct estimate *estimate = &((struct stat_unit *)repeats->pdata[i])->estimates[term];
        spread.median.share = MIN(spread.median.share, estimate->share);
        if (!isnan(estimate->value))
            sum += values[count++] = estimate->value;
    }
    if (!count)
        return spread;
    qsort(values, count, sizeof *values, order_doubles);
    for (unsigned i = 0; i < count; i++)
        squares += pow(values[i] - sum / count, 2);
    spread.median.value = (values[(count - 1) / 2] + values[count / 2]) / 2;
    spread.least = values[0];
    spread.most = values[count - 1];
    spread.deviation = count > 1 ? sqrt(squares / (count - 1)) : NAN;
    return spread;
}

static char *describe_failure(const struct progress *progress, const GError *error)
{
    if (error)
        return g_strdup(error->message);
    if (progress->signal)
        return g_strdup_printf("the command was ended by signal %d (%s)", progress->signal,
                               g_strsignal(progress->signal));
    return progress->exit_status
               ? g_strdup_printf("the command exited with status %d", progress->exit_status)
               : NULL;
}

/* Keeps the first result whole, and of the later ones the notices that are new. */
static void keep(const struct sweeper *sweeper, const struct point *point,
                 struct stat_result *result)
{
    struct sweep *sweep = sweeper->sweep;
    const char *model = sweeper->job->stat.endpoint->model;
    if (!sweep->first) {
        sweep->first = result;
        if (model && strchr(model, '{'))
            result->run->host = model;
        return;
    }
    struct run *run = sweep->first->run;
    for (guint i = 0; !point->repeats && i < result->run->notices->len; i++) {
        const char *notice = result->run->notices->pdata[i];
        if (!g_ptr_array_find_with_equal_func(run->notices, notice, g_str_equal, NULL))
            run_notice(run, "%s: %s", point->label, notice);
    }
    stat_result_free(result);
}

static bool stands_in_any(const struct parameter *parameter, char *const *texts)
{
    for (; texts && *texts; texts++)
        if (parameter_stands_in(parameter, *texts))
            return true;
    return false;
}

/* Whether its value can keep the command from starting. */
static bool bears_on_launch(const struct parameter *parameter, const struct stat_job *job)
{
    const struct request *request = job->request;
    return parameter_stands_in(parameter, request->command[0]) ||
           parameter_stands_in(parameter, request->folder) ||
           parameter_stands_in(parameter, job->endpoint->model) ||
           stands_in_any(parameter, request->variables);
}

/* Wrong usage would be no different at the other points. Nor would the same refusal at two, unless
 * the points are launched in different ways. */
static bool is_hopeless(struct sweeper *sweeper, const GError *refusal)
{
    bool is_again = refusal && g_strcmp0(sweeper->last_refusal, refusal->message) == 0;
    for (guint i = 0; i < sweeper->job->parameters->len; i++)
        is_again &= !bears_on_launch(sweeper->job->parameters->pdata[i], &sweeper->job->stat);
    g_free(sweeper->last_refusal);
    sweeper->last_refusal = refusal ? g_strdup(refusal->message) : NULL;
    return is_again || (refusal && refusal->code == ERROR_USAGE && !sweeper->sweep->first);
}

/* False if the sweep must stop, which leaves the point unfinished. */
static bool measure(struct sweeper *sweeper, struct point *point, GError **error)
{
    struct sweep *sweep = sweeper->sweep;
    g_autoptr(GPtrArray) repeats = g_ptr_array_new_with_free_func(g_free);
    while (repeats->len < sweep->repeats && !point->failure) {
        struct progress progress;
        g_autoptr(GError) reason = NULL;
        struct stat_result *result = count_point(sweeper, point, &progress, &reason);
        sweeper->stop_signal = progress.stop_signal ?: signals_next(sweeper->signals);
        point->failure = describe_failure(&progress, reason);
        if (!point->failure && result && sweep->first &&
            result->terms->len != sweep->first->terms->len)
            point->failure = g_strdup("the target has become another kind of machine");
        if (result && !point->failure && !sweeper->stop_signal)
            g_ptr_array_add(repeats, g_steal_pointer(&result->total));
        if (!sweeper->stop_signal && is_hopeless(sweeper, result ? NULL : reason)) {
            g_propagate_error(error, g_steal_pointer(&reason));
            return false;
        }
        if (result)
            keep(sweeper, point, result);
        point->repeats = repeats->len;
        if (sweeper->stop_signal)
            return false;
    }
    guint term_count = repeats->len && sweep->first ? sweep->first->terms->len : 0;
    point->spreads = g_new(struct spread, term_count);
    for (guint term = 0; term < term_count; term++)
        point->spreads[term] = spread_of(repeats, term);
    return true;
}

static struct point point_at(const GPtrArray *parameters, unsigned index)
{
    struct point point = {0};
    GString *label = g_string_new(NULL);
    for (guint i = parameters->len; i-- > 0;) {
        const struct parameter *parameter = parameters->pdata[i];
        point.choices[i] = index % parameter->texts->len;
        index /= parameter->texts->len;
        g_autofree char *part = g_strconcat(i ? ", " : "", parameter->name, "=",
                                            parameter->texts->pdata[point.choices[i]], NULL);
        g_string_prepend(label, part);
    }
    point.label = g_string_free(label, false);
    return point;
}

static void point_clear(struct point *point)
{
    g_free(point->label);
    g_free(point->failure);
    g_free(point->spreads);
}

static bool count_points(const struct sweep_job *job, unsigned *count, GError **error)
{
    *count = 1;
    for (guint i = 0; i < job->parameters->len; i++) {
        const struct parameter *parameter = job->parameters->pdata[i];
        if (!stands_in_any(parameter, job->stat.request->command) &&
            !bears_on_launch(parameter, &job->stat))
            return error_usage(error,
                               "{%s} stands nowhere in the command, --env, --cwd or --on "
                               "model; ${%s} is left for a shell",
                               parameter->name, parameter->name);
        if (parameter->texts->len > SWEEP_POINT_LIMIT / *count)
            return error_usage(error, "a sweep has up to %s points",
                               text_count(SWEEP_POINT_LIMIT).chars);
        *count *= parameter->texts->len;
    }
    return true;
}

struct sweep *sweep_run(const struct sweep_job *job, int *stop_signal, GError **error)
{
    unsigned count;
    if (!count_points(job, &count, error))
        return NULL;
    AUTO(signals) *signals = signals_hold();
    AUTO(sweep) *sweep = g_new(struct sweep, 1);
    *sweep = (struct sweep){job->parameters, text_command_line(job->stat.request->command),
                            job->repeats, count, g_array_new(false, false, sizeof(struct point))};
    g_array_set_clear_func(sweep->points, (GDestroyNotify)point_clear);
    struct sweeper sweeper = {job, signals, sweep};
    for (unsigned index = 0; index < count; index++) {
        struct point point = point_at(job->parameters, index);
        job->point_begins(&point, index, count);
        if (!measure(&sweeper, &point, error)) {
            point_clear(&point);
            break;
        }
        g_array_append_val(sweep->points, point);
    }
    g_free(sweeper.last_refusal);
    *stop_signal = sweeper.stop_signal;
    if (!sweep->first && !*error && sweep->points->len)
        error_fail(error, "%s", sweep_point(sweep, sweep->points->len - 1)->failure);
    return sweep->first ? g_steal_pointer(&sweep) : NULL;
}

void sweep_free(struct sweep *sweep)
{
    if (!sweep)
        return;
    g_free(sweep->command);
    g_array_unref(sweep->points);
    stat_result_free(sweep->first);
    g_free(sweep);
}

unsigned sweep_failures(const struct sweep *sweep)
{
    unsigned count = 0;
    for (guint i = 0; i < sweep->points->len; i++)
        count += sweep_point(sweep, i)->failure != NULL;
    return count;
}
