#include "host/import/perf_run.h"

#include <inttypes.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/import/meaning.h"
#include "host/import/perf_topology.h"

enum { COMMAND_WORD_LIMIT = 256, PRECISE_NO_SKID = 2, NS_PER_SECOND = 1000000000 };

/* The words after "--" or, where the command is not set apart, all of perf's command line. */
static const char *subject_of(const struct perf_file *file, struct run *run)
{
    struct cursor section = file->features[FEATURE_CMDLINE];
    const char *words[COMMAND_WORD_LIMIT + 1] = {0};
    uint32_t count = perf_take32(&section), first = 0;
    for (uint32_t i = 0; i < MIN(count, COMMAND_WORD_LIMIT) && cursor_left(&section); i++) {
        words[i] = perf_take_string(file, &section);
        if (!first && strcmp(words[i], "--") == 0)
            first = i + 1;
    }
    words[0] = text_base_name(words[0]);
    g_autofree char *line = text_command_line((char *const *)words + first);
    return run_keep(run, line);
}

static void read_names(const struct perf_file *file, const char *names[PERF_ATTR_LIMIT])
{
    struct cursor section = file->features[FEATURE_EVENT_DESC];
    uint32_t count = perf_take32(&section), attr_size = perf_take32(&section);
    for (uint32_t i = 0; i < file->attr_count; i++) {
        perf_take_part(&section, attr_size);
        uint64_t id_count = perf_take32(&section);
        const char *name = perf_take_string(file, &section);
        perf_take_part(&section, id_count * sizeof(uint64_t));
        names[i] = count == file->attr_count ? name : "";
    }
}

/* Under a mainline kernel a card calls itself x86_64, but its CPUID tells. */
static bool is_from_knc(const struct perf_file *file)
{
    return strcmp(perf_file_string(file, FEATURE_ARCH), "k1om") == 0 ||
           g_str_has_prefix(perf_file_string(file, FEATURE_CPUID), "GenuineIntel,11,1,");
}

static enum precision precision_of(const struct perf_event_attr *attr, const struct event *meaning)
{
    if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT)
        return !meaning || meaning->exact ? PRECISION_EXACT : PRECISION_SKID;
    if (attr->precise_ip >= PRECISE_NO_SKID)
        return PRECISION_EXACT;
    return attr->precise_ip ? PRECISION_NEXT : PRECISION_SKID;
}

static uint64_t period_of(const struct perf_event_attr *attr, enum event_source source)
{
    if (attr->sample_type & PERF_SAMPLE_READ)
        return 0;
    if (!attr->freq)
        return attr->sample_period;
    /* The kernel gives a timer the one period that makes its frequency. */
    return source == SOURCE_TIMER && attr->sample_freq ? NS_PER_SECOND / attr->sample_freq : 0;
}

static struct run_event describe_event(const struct perf_event_attr *attr, const char *name,
                                       bool is_knc, struct run *run)
{
    bool is_hardware = attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT;
    struct event *meaning = meaning_of_code(is_knc, attr->type, attr->config);
    /* A card's raw code is shown by its own name, which is also how analysis finds it. */
    if (meaning && (!*name || attr->type == PERF_TYPE_RAW))
        name = meaning->name;
    if (!meaning && is_hardware && !is_knc)
        meaning = meaning_of_name(name);
    g_autofree char *code =
        attr->type == PERF_TYPE_RAW
            ? g_strdup_printf("r%" PRIx64, (uint64_t)attr->config)
            : g_strdup_printf("type%u-0x%" PRIx64, attr->type, (uint64_t)attr->config);

    struct run_event event = {
        .name = run_keep(run, *name ? name : code),
        .source = is_hardware ? SOURCE_PMU
                  : meaning   ? meaning->source
                              : SOURCE_SOFTWARE,
        .scope = meaning && is_knc ? meaning->scope : SCOPE_THREAD,
        .cause = meaning ? meaning->cause : CAUSE_ANY,
        .precision = precision_of(attr, meaning),
        .sampled = true,
        .omits_user = attr->exclude_user,
        .omits_kernel = attr->exclude_kernel,
    };
    event.period = period_of(attr, event.source);
    /* Without CPUs, no core can be taken once. */
    if (event.scope == SCOPE_CORE && !(attr->sample_type & PERF_SAMPLE_CPU))
        event.scope = SCOPE_UNKNOWN;
    event_free(meaning);
    return event;
}

static bool check_event(const struct perf_event_attr *attr, const struct run_event *event,
                        GError **error)
{
    if (!(attr->sample_type & PERF_SAMPLE_IP) || !(attr->sample_type & PERF_SAMPLE_TID))
        return error_fail(error, "the samples of %s have no address or no thread", event->name);
    if (!event->period && !(attr->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)))
        return error_fail(error,
                          "the samples of %s do not say how many events each stands for; record "
                          "without --no-period",
                          event->name);
    return true;
}

static bool describe_events(const struct perf_file *file, struct run *run, int *event_of,
                            GError **error)
{
    const char *names[PERF_ATTR_LIMIT];
    read_names(file, names);
    for (uint32_t i = 0; i < file->attr_count; i++) {
        const struct perf_event_attr *attr = &file->attrs[i];
        event_of[i] = WIRE_NONE;
        if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
            continue;
        if (run->event_count == WIRE_EVENT_LIMIT)
            return error_fail(error, "the perf.data samples more than %d events", WIRE_EVENT_LIMIT);
        event_of[i] = (int)run->event_count++;
        run->events[event_of[i]] = describe_event(attr, names[i], is_from_knc(file), run);
        if (!check_event(attr, &run->events[event_of[i]], error))
            return false;
    }
    return run->event_count || error_fail(error, "the perf.data samples no event");
}

struct run *perf_run_describe(const struct perf_file *file, int event_of[PERF_ATTR_LIMIT],
                              GError **error)
{
    AUTO(run) *run = run_new();
    run->host = run_keep(run, perf_file_string(file, FEATURE_HOSTNAME));
    run->machine = run_keep(run, perf_file_string(file, FEATURE_ARCH));
    run->kernel = run_keep(run, perf_file_string(file, FEATURE_OSRELEASE));
    run->subject = subject_of(file, run);
    return perf_topology_read(file, run->topology, error) &&
                   describe_events(file, run, event_of, error)
               ? g_steal_pointer(&run)
               : NULL;
}
