#include "host/capture/run.h"

#include "host/base/error.h"

struct run *run_new(void)
{
    struct run *run = g_new0(struct run, 1);
    run->rank = run->agent_core = WIRE_NONE;
    run->notices = g_ptr_array_new();
    run->topology = topology_new();
    run->strings = g_string_chunk_new(1024);
    return run;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    g_ptr_array_unref(run->notices);
    topology_free(run->topology);
    g_string_chunk_free(run->strings);
    g_free(run);
}

const char *run_keep(struct run *run, const char *text)
{
    return g_string_chunk_insert(run->strings, text);
}

void run_notice(struct run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(run->notices, (char *)run_keep(run, text));
}

/* "page-faults" finds "page-faults:u" too, unless the capture has both. */
int run_find_event(const struct run *run, const char *name)
{
    int found = -1;
    for (int i = (int)run->event_count - 1; i >= 0; i--) {
        const char *candidate = run->events[i].name;
        if (g_ascii_strcasecmp(candidate, name) == 0)
            return i;
        if (g_ascii_strncasecmp(candidate, name, strlen(name)) == 0 &&
            candidate[strlen(name)] == ':')
            found = i;
    }
    return found;
}

char *run_list_sampled(const struct run *run)
{
    GString *sampled = g_string_new(NULL);
    for (unsigned i = 0; i < run->event_count; i++)
        if (run->events[i].sampled)
            g_string_append_printf(sampled, "%s%s", sampled->len ? ", " : "", run->events[i].name);
    return g_string_free(sampled, false);
}

bool run_event_check_alike(const struct run_event *a, const char *a_path, const struct run_event *b,
                           const char *b_path, GError **error)
{
    if (a->source != b->source)
        return error_usage(error, "the source of %s is %s in %s, but %s in %s: read them apart",
                           a->name, event_source_name(a->source), a_path,
                           event_source_name(b->source), b_path);
    const char *difference = a->omits_user != b->omits_user || a->omits_kernel != b->omits_kernel
                                 ? "modes"
                             : a->scope != b->scope || a->cause != b->cause ? "meaning"
                             : a->precision != b->precision                 ? "precision"
                                                                            : NULL;
    return !difference || error_usage(error, "%s and %s differ in the %s of %s: read them apart",
                                      a_path, b_path, difference, a->name);
}

static void encode_topology(const struct topology *topology, GByteArray *out)
{
    bytes_add_number(out, topology->cpus->len);
    for (guint i = 0; i < topology->cpus->len; i++) {
        bytes_add_number(out, g_array_index(topology->cpus, struct cpu, i).number);
        bytes_add_number(out, g_array_index(topology->cpus, struct cpu, i).core);
    }
    for (int level = 0; level < TOPOLOGY_CACHE_LEVELS; level++)
        bytes_add_number(out, topology->cache_sizes[level]);
}

G_STATIC_ASSERT(WIRE_CPU_LIMIT == 8192 && WIRE_EVENT_LIMIT == 16); /* as they are worded below */

static uint64_t refuse(struct cursor *payload, const char *what, const char **excess)
{
    if (!payload->failed)
        *excess = what;
    return cursor_fail(payload);
}

static uint64_t take_up_to(struct cursor *payload, uint64_t limit, const char *what,
                           const char **excess)
{
    uint64_t number = cursor_number(payload);
    return number <= limit ? number : refuse(payload, what, excess);
}

static void decode_topology(struct cursor *payload, struct topology *topology, const char **excess)
{
    uint64_t count = take_up_to(payload, WIRE_CPU_LIMIT, "over 8,192 CPUs", excess);
    for (uint64_t i = 0, least = 0; i < count && !payload->failed; i++) {
        uint64_t number =
            take_up_to(payload, WIRE_CPU_LIMIT - 1, "a CPU number over 8,191", excess);
        if (number < least)
            cursor_fail(payload);
        least = number + 1;
        topology_add_cpu(topology, number, cursor_number_below(payload, count));
    }
    if (topology_is_lopsided(topology))
        refuse(payload, "over 65,536 for its cores times the threads of the largest", excess);
    for (int level = 0; level < TOPOLOGY_CACHE_LEVELS; level++)
        topology->cache_sizes[level] = cursor_number(payload);
}

static void encode_event(const struct run_event *event, GByteArray *out)
{
    bytes_add_string(out, event->name);
    bytes_add_number(out, event->source);
    bytes_add_number(out, event->scope);
    bytes_add_number(out, event->cause);
    bytes_add_number(out, event->precision);
    bytes_add_number(out, event->sampled);
    bytes_add_number(out, event->period);
    bytes_add_number(out, event->omits_user);
    bytes_add_number(out, event->omits_kernel);
    bytes_add_number(out, event->turns);
}

static void decode_event(struct cursor *payload, GStringChunk *strings, struct run_event *event)
{
    event->name = cursor_string(payload, strings);
    event->source = cursor_number_below(payload, SOURCE_IMPORT + 1);
    event->scope = cursor_number_below(payload, SCOPE_UNKNOWN + 1);
    event->cause = cursor_number_below(payload, CAUSE_BRANCH + 1);
    event->precision = cursor_number_below(payload, PRECISION_EXACT + 1);
    event->sampled = cursor_number(payload);
    event->period = cursor_number(payload);
    event->omits_user = cursor_number(payload);
    event->omits_kernel = cursor_number(payload);
    event->turns = cursor_number_below(payload, WIRE_EVENT_LIMIT + 1);
}

void run_encode(const struct run *run, GByteArray *out)
{
    bytes_add_string(out, run->host);
    bytes_add_string(out, run->machine);
    bytes_add_string(out, run->kernel);
    bytes_add_string(out, run->subject);
    bytes_add_string(out, run->environment);
    bytes_add_number(out, run->started_us);
    bytes_add_number(out, run->watches_cpus);
    bytes_add_number(out, run->omits_cpus);
    bytes_add_number(out, run->notices->len);
    for (guint i = 0; i < run->notices->len; i++)
        bytes_add_string(out, run->notices->pdata[i]);
    encode_topology(run->topology, out);
    bytes_add_number(out, run->event_count);
    for (unsigned i = 0; i < run->event_count; i++)
        encode_event(&run->events[i], out);
    bytes_add_number(out, run->counts_others);
    bytes_add_number(out, (int64_t)run->rank + 1);
    bytes_add_number(out, (int64_t)run->agent_core + 1);
    bytes_add_number(out, run->rank_count);
    bytes_add_number(out, run->job);
    bytes_add_number(out, run->machine_id);
}

struct run *run_decode(struct cursor payload, const char **excess)
{
    enum { NOTICE_LIMIT = 256 };
    AUTO(run) *run = run_new();
    run->host = cursor_string(&payload, run->strings);
    run->machine = cursor_string(&payload, run->strings);
    run->kernel = cursor_string(&payload, run->strings);
    run->subject = cursor_string(&payload, run->strings);
    run->environment = cursor_string(&payload, run->strings);
    run->started_us = cursor_number(&payload);
    run->watches_cpus = cursor_number(&payload);
    run->omits_cpus = cursor_number(&payload);
    for (uint64_t left = cursor_number_below(&payload, NOTICE_LIMIT); left; left--)
        g_ptr_array_add(run->notices, (char *)cursor_string(&payload, run->strings));
    decode_topology(&payload, run->topology, excess);
    run->event_count = take_up_to(&payload, WIRE_EVENT_LIMIT, "over 16 events", excess);
    for (unsigned i = 0; i < run->event_count; i++)
        decode_event(&payload, run->strings, &run->events[i]);
    run->counts_others = cursor_number(&payload);
    run->rank = (int32_t)cursor_number_below(&payload, INT32_MAX) - 1;
    run->agent_core = (int32_t)cursor_number_below(&payload, run->topology->core_count + 1) - 1;
    run->rank_count = cursor_number_below(&payload, INT32_MAX);
    run->job = cursor_number(&payload);
    run->machine_id = cursor_number(&payload);
    return payload.failed || !run->event_count ? NULL : g_steal_pointer(&run);
}
