#include "host/record/model.h"

#include <inttypes.h>

#include "events_knc/model_events.h"
#include "host/base/error.h"
#include "host/binary/needs.h"
#include "host/record/launch.h"
#include "host/record/model_options.h"
#include "host/record/start.h"
#include "mic_agent/model/placement.h"

#define HOW_TO_REBUILD                                                                             \
    "The model runs x86-64 code up to AVX2: rebuild with -march=haswell in place of "              \
    "-march=native, -mavx512f or -mmic"

G_STATIC_ASSERT((int)MODEL_PROBE_LIMIT >= (int)WIRE_EVENT_LIMIT);

static bool check_request(const struct request *request, GError **error)
{
    if (request->scope != WIRE_SCOPE_COMMAND)
        return error_usage(error, "the model runs a command of its own, so it excludes -p, -a, -C "
                                  "and --offload");
    if (request->frequency)
        return error_usage(error, "the model has no clock to sample by: give a period with -c");
    const char *program = request->command[0];
    g_autofree char *path = request->folder && strchr(program, '/') && !g_path_is_absolute(program)
                                ? g_build_filename(request->folder, program, NULL)
                                : g_find_program_in_path(program);
    AUTO(needs) *needs = path ? needs_of_card_file(path) : NULL;
    return !needs || error_fail(error, "%s is built for a card (k1om). " HOW_TO_REBUILD, program);
}

static void describe_card(const struct model_settings *settings, struct run *run)
{
    topology_free(run->topology);
    run->topology = topology_new();
    for (unsigned cpu = 0; cpu < settings->cores * MODEL_CORE_THREADS; cpu++)
        topology_add_cpu(run->topology, cpu, placement_core(settings->cores, cpu));
    run->topology->cache_sizes[0] = L1_SIZE;
    run->topology->cache_sizes[1] = L2_SIZE;
    g_autofree char *name = model_options_spell(settings);
    run->host = run_keep(run, name);
    run->machine_id = 0;
}

static bool add_probe(struct model_settings *settings, struct run *run, struct model_probe probe,
                      const struct event *event, const char *suffix, GError **error)
{
    if (settings->probe_count == WIRE_EVENT_LIMIT)
        return error_usage(error, "one recording takes up to %d events%s", WIRE_EVENT_LIMIT,
                           settings->longest_skid ? ", and with skid a sampled one takes two" : "");
    g_autofree char *name = g_strconcat(event->name, suffix, NULL);
    settings->probes[settings->probe_count++] = probe;
    run->events[run->event_count++] = (struct run_event){
        .name = run_keep(run, name),
        .source = event->source,
        .scope = event->scope,
        .cause = event->cause,
        .precision = probe.skids ? PRECISION_SKID : PRECISION_EXACT,
        .sampled = event->sampled,
        .omits_kernel = true,
        .period = probe.period,
    };
    return true;
}

static bool choose_probes(const struct request *request, struct model_settings *settings,
                          struct run *run, GError **error)
{
    g_autoptr(GPtrArray) events = model_events_select(request->events, request->group, error);
    for (guint i = 0; events && i < events->len; i++) {
        const struct event *event = events->pdata[i];
        struct model_probe probe = {
            .period = event->sampled ? request->period ?: event->default_period : 0,
            .count = model_event_count(event),
            .skids = event->sampled && settings->longest_skid,
        };
        if (!add_probe(settings, run, probe, event, "", error))
            return false;
        if (probe.skids &&
            !add_probe(settings, run, (struct model_probe){probe.period, probe.count}, event,
                       MODEL_TRUTH_SUFFIX, error))
            return false;
    }
    return events;
}

static const char *affinity_of(const struct request *request)
{
    return g_environ_getenv(request->variables, "KMP_AFFINITY") ?: g_getenv("KMP_AFFINITY");
}

static bool settle(const struct endpoint *endpoint, const struct request *request,
                   struct model_settings *settings, GError **error)
{
    return model_options_parse(endpoint->model, affinity_of(request), settings, error) &&
           check_request(request, error);
}

static bool launch(struct target *target, const struct endpoint *endpoint,
                   const struct request *request, const struct model_settings *settings,
                   struct run *run, GError **error)
{
    describe_card(settings, run);
    g_autofree char *tool = g_build_filename(endpoint->own_files, "model", NULL);
    int refusal = session_ask(target->session, WIRE_MODEL, settings, sizeof *settings, tool);
    if (refusal)
        return error_fail(error, "cannot start the model %s: %s", tool, g_strerror(refusal));
    struct wire_started started;
    return launch_prepare(target, request, NULL, error) &&
           start_agent(target, request, NULL, &(struct wire_start){WIRE_SCOPE_COMMAND}, &started,
                       error);
}

bool model_start(struct plan *plan, struct target *target, const struct endpoint *endpoint,
                 const struct request *request, struct run *run, GError **error)
{
    struct model_settings settings;
    *plan = (struct plan){.turns = 1, .sharers = 1};
    return settle(endpoint, request, &settings, error) &&
           choose_probes(request, &settings, run, error) &&
           launch(target, endpoint, request, &settings, run, error);
}

bool model_start_counting(struct target *target, const struct endpoint *endpoint,
                          const struct request *request, const GPtrArray *events, struct run *run,
                          GError **error)
{
    struct model_settings settings;
    if (!settle(endpoint, request, &settings, error))
        return false;
    if (events->len > MODEL_PROBE_LIMIT)
        return error_usage(error, "the model counts up to %d events at once", MODEL_PROBE_LIMIT);
    for (; settings.probe_count < events->len; settings.probe_count++)
        settings.probes[settings.probe_count] =
            (struct model_probe){.count = model_event_count(events->pdata[settings.probe_count])};
    return launch(target, endpoint, request, &settings, run, error);
}

bool model_take_shape(struct cursor body, struct assembler *assembler, struct writer *writer)
{
    struct wire_shape head;
    struct site_shape site = {.source = SHAPE_MODELLED};
    if (!cursor_copy(&body, &head, sizeof head) ||
        !cursor_copy(&body, &site.shape, sizeof site.shape))
        return false;
    site.location = assembler_locate(assembler, head.pid, head.time, head.address);
    site.tid = head.tid;
    site.cpu = head.cpu;
    writer_shape(writer, &site);
    return true;
}

char *model_word_obstacle(struct cursor body, bool *is_fatal)
{
    struct wire_obstacle obstacle;
    if (!cursor_copy(&body, &obstacle, sizeof obstacle))
        return NULL;
    g_autofree char *path = g_strndup((const char *)body.at, MIN(cursor_left(&body), PATH_MAX));
    g_autofree char *place =
        g_str_has_prefix(path, "//")
            ? g_strdup("code made at run time")
            : g_strdup_printf("%s, at offset 0x%" PRIx64 ",", path, obstacle.offset);
    *is_fatal = obstacle.kind != WIRE_OBSTACLE_INSTRUCTION;
    switch (obstacle.kind) {
    case WIRE_OBSTACLE_AVX512:
        return g_strdup_printf("%s has an AVX-512 instruction. " HOW_TO_REBUILD, place);
    case WIRE_OBSTACLE_K1OM:
        return g_strdup_printf("%s is built for a card (k1om). " HOW_TO_REBUILD, path);
    case WIRE_OBSTACLE_THREADS:
        return g_strdup_printf("the model runs up to %d threads of a process at once",
                               MODEL_THREAD_LIMIT);
    case WIRE_OBSTACLE_INSTRUCTION:
        return g_strdup_printf(
            "The program got SIGILL: %s has an unknown instruction. " HOW_TO_REBUILD ".", place);
    default:
        return NULL;
    }
}
