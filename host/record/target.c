#include "host/record/target.h"

#include <errno.h>
#include <stdlib.h>

enum { TEXT_LIMIT = 1 << 20 };

bool target_is_card(const struct target *target)
{
    return g_strcmp0(target->session->machine, "k1om") == 0 || processor_is_knc(&target->processor);
}

int target_probe(struct target *target, const struct perf_event_attr *attr, int task, int cpu)
{
    struct wire_probe probe = {.task = task, .cpu = cpu};
    memcpy(probe.attr, attr, sizeof probe.attr);
    return abs(session_ask(target->session, WIRE_PROBE, &probe, sizeof probe, ""));
}

int target_probe_timer(struct target *target, int task, int cpu)
{
    struct perf_event_attr timer = {.type = PERF_TYPE_SOFTWARE,
                                    .size = WIRE_ATTR_SIZE,
                                    .disabled = true,
                                    .exclude_kernel = true};
    return target_probe(target, &timer, task, cpu);
}

bool target_has_file(struct target *target, const char *path)
{
    return session_ask(target->session, WIRE_ACCESS, NULL, 0, path) == 0;
}

void target_request_file(struct target *target, const char *path)
{
    struct wire_fetch fetch = {WIRE_NONE};
    session_send(target->session, WIRE_FETCH, &fetch, sizeof fetch, path, strlen(path));
}

GString *target_receive_file(struct target *target)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct message message = {0};
    while (session_wait(target->session, &message, NULL) && message.type == WIRE_CHUNK) {
        if (text->len < TEXT_LIMIT)
            g_string_append_len(text, (const char *)message.body.at, cursor_left(&message.body));
    }
    struct wire_number error;
    bool is_whole = message.type == WIRE_FETCHED && MESSAGE_TAKE(&message, error) && !error.value;
    return is_whole ? g_steal_pointer(&text) : NULL;
}

char *target_read_text(struct target *target, const char *path)
{
    target_request_file(target, path);
    g_autoptr(GString) text = target_receive_file(target);
    return text ? g_strstrip(g_strdup(text->str)) : NULL;
}

int64_t target_read_setting(struct target *target, const char *name, int64_t otherwise)
{
    g_autofree char *path = g_strconcat("/proc/sys/kernel/", name, NULL);
    g_autofree char *text = target_read_text(target, path);
    return text ? g_ascii_strtoll(text, NULL, 10) : otherwise;
}

char *target_read_word(struct target *target, const char *path, const char *prefix)
{
    target_request_file(target, path);
    g_autoptr(GString) words = target_receive_file(target);
    for (size_t at = 0; words && at < words->len; at += strlen(words->str + at) + 1)
        if (g_str_has_prefix(words->str + at, prefix))
            return g_strdup(words->str + at + strlen(prefix));
    return NULL;
}

int64_t target_read_status(struct target *target, int pid, const char *label)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    if (target)
        status = target_read_text(target, path);
    else
        g_file_get_contents(path, &status, NULL, NULL);
    g_autofree char *start = g_strdup_printf("\n%s:", label);
    const char *line = status ? strstr(status, start) : NULL;
    return line ? g_ascii_strtoll(line + strlen(start), NULL, 10) : -1;
}

static void identify(struct processor *processor, const struct wire_hello *hello)
{
    memcpy(processor->vendor, hello->cpu_vendor, sizeof hello->cpu_vendor);
    uint32_t signature = hello->cpu_signature;
    processor->family = signature >> 8 & 0xf;
    processor->model = signature >> 4 & 0xf;
    if (processor->family >= 6)
        processor->model |= signature >> 12 & 0xf0;
    if (processor->family == 0xf)
        processor->family += signature >> 20 & 0xff;
}

static char *read_pmu_file(struct target *target, const char *pmu, const char *name)
{
    g_autofree char *path = g_strdup_printf("/sys/bus/event_source/devices/%s/%s", pmu, name);
    return target_read_text(target, path);
}

static void find_core_types(struct target *target)
{
    static const char *const hybrid_names[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    struct processor *processor = &target->processor;
    for (size_t i = 0; i < G_N_ELEMENTS(hybrid_names); i++) {
        g_autofree char *cpus = read_pmu_file(target, hybrid_names[i], "cpus");
        g_autofree char *type = cpus ? read_pmu_file(target, hybrid_names[i], "type") : NULL;
        struct id_set *set = type ? id_set_parse(cpus) : NULL;
        if (!set)
            continue;
        target->core_type_cpus[processor->core_type_count] = set;
        struct core_type *core_type = &processor->core_types[processor->core_type_count++];
        g_strlcpy(core_type->name, hybrid_names[i], sizeof core_type->name);
        core_type->perf_type = g_ascii_strtoull(type, NULL, 10);
    }
    if (!processor->core_type_count)
        processor->core_types[processor->core_type_count++] =
            (struct core_type){"cpu", PERF_TYPE_RAW};
}

static void find_pmu(struct target *target)
{
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                     .size = WIRE_ATTR_SIZE,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .disabled = true,
                                     .exclude_kernel = true};
    int error = target_probe(target, &cycles, 0, WIRE_NONE);

    /* A PMU that is forbidden or busy is still there, and opening the events will say which. */
    target->denial = error == EACCES || error == EPERM || error == ENOSYS ? error : 0;
    target->is_reserved = error == EBUSY;
    target->processor.has_pmu =
        error != ENOENT && error != ENODEV && error != EOPNOTSUPP && error != ENXIO;
}

struct target *target_open(const struct endpoint *endpoint, const struct signals *signals,
                           GError **error)
{
    struct session *session = session_start(endpoint, signals, error);
    if (!session)
        return NULL;
    struct target *target = g_new0(struct target, 1);
    target->session = session;
    target->is_plainly_local = !endpoint->destination && !endpoint->agent;
    identify(&target->processor, &session->hello);
    find_core_types(target);
    find_pmu(target);
    return target;
}

void target_free(struct target *target)
{
    if (!target)
        return;
    session_free(target->session);
    for (int i = 0; i < CORE_TYPE_LIMIT; i++)
        id_set_free(target->core_type_cpus[i]);
    g_free(target);
}
