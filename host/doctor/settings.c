#include "host/doctor/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "host/base/text.h"
#include "host/record/failure.h"
#include "host/record/method.h"
#include "host/record/offload_daemon.h"

#define SCIF "/dev/mic/scif"

enum { PAGE_KB = 4, USUAL_EVENTS = 2, USUAL_RATE = 1000 };
enum { OTHER_DESCRIPTORS = WIRE_SPARE_DESCRIPTORS + 1 }; /* and a guard, as in record/plan.c */

static void check_processor(struct checks *checks, const struct survey *survey, bool hides_pmu)
{
    const struct processor *processor = &survey->processor;
    bool is_knc = processor_is_knc(processor), lacks_pmu = !processor->has_pmu && !hides_pmu;
    g_autofree char *name = is_knc ? g_strdup("Knights Corner")
                                   : g_strdup_printf("%s family %u model %u", processor->vendor,
                                                     processor->family, processor->model);
    const char *remedy = is_knc ? "Boot the card with a kernel that has the KNC perf driver, as "
                                  "MPSS 3 does"
                                : "Give a virtual machine a virtual PMU, or use real hardware";
    unsigned cores = survey->topology->core_count, cpus = survey->topology->cpus->len;
    checks_add(checks, "processor", lacks_pmu ? is_knc ? CHECK_FAULT : CHECK_WARNING : CHECK_OK,
               lacks_pmu ? remedy : NULL, "%s, %u core%s, %u CPU%s%s", name, cores,
               text_plural(cores), cpus, text_plural(cpus),
               lacks_pmu ? "; no PMU, so time can be sampled, but not cache misses" : "");
}

static void check_permissions(struct checks *checks, struct target *target, struct survey *survey)
{
    if (target->denial) {
        g_autoptr(GError) error = NULL;
        failure_of_open(target, &(struct request){0}, NULL, target->denial, &error);
        checks_add(checks, "permissions", CHECK_FAULT, error->message, "perf events are refused");
        return;
    }
    struct perf_event_attr timer = {
        .type = PERF_TYPE_SOFTWARE, .size = WIRE_ATTR_SIZE, .disabled = true};
    survey->may_count_kernel = target_probe(target, &timer, 0, WIRE_NONE) == 0;
    uint32_t cpu = g_array_index(survey->topology->cpus, struct cpu, 0).number;
    survey->may_count_cpus = target_probe(target, &timer, WIRE_NONE, (int)cpu) == 0;
    checks_add(checks, "permissions", CHECK_OK, NULL,
               "perf_event_paranoid is %" PRId64 "; this account may sample %s, %s",
               target_read_setting(target, "perf_event_paranoid", -1),
               survey->may_count_cpus ? "whole CPUs" : "its own programs",
               survey->may_count_kernel ? "kernel mode included" : "in user mode");
}

static void check_descriptors(struct checks *checks, struct target *target, uint64_t cpu_count)
{
    const struct wire_hello *hello = &target->session->hello;
    uint64_t limit = hello->descriptor_limit;
    uint64_t events = (limit - MIN(limit, OTHER_DESCRIPTORS)) / cpu_count;
    bool is_short = events < USUAL_EVENTS && hello->uid != 0;
    g_autoptr(GError) error = NULL;
    if (is_short)
        failure_of_start(
            target, &(struct request){0}, NULL,
            &(struct wire_failed){.step = WIRE_STEP_DESCRIPTORS,
                                  .needed = USUAL_EVENTS * cpu_count + OTHER_DESCRIPTORS,
                                  .limit = limit},
            &error);
    checks_add(checks, "descriptors", is_short ? CHECK_FAULT : CHECK_OK,
               error ? error->message : NULL, "ulimit -Hn is %s, which is %s for each CPU%s",
               text_count(limit).chars, text_count(events).chars,
               is_short ? ", and too few for two events" : "");
}

static void check_locked_memory(struct checks *checks, struct target *target, uint64_t cpu_count)
{
    const struct wire_hello *hello = &target->session->hello;
    const int64_t usual_kb = (UNPRIVILEGED_RING_PAGES + 1) * PAGE_KB;
    int64_t allowed_kb = target_read_setting(target, "perf_event_mlock_kb", usual_kb);
    bool is_short = hello->uid != 0 && target_read_setting(target, "perf_event_paranoid", 0) >= 0 &&
                    allowed_kb + (int64_t)(hello->locked_limit / 1024 / cpu_count) < usual_kb;
    g_autofree char *remedy = g_strdup_printf(
        "As root on the target: sysctl -w kernel.perf_event_mlock_kb=%" PRId64, usual_kb);
    checks_add(checks, "locked-memory", is_short ? CHECK_WARNING : CHECK_OK,
               is_short ? remedy : NULL, "perf_event_mlock_kb is %" PRId64 ", ulimit -Hl %s%s",
               allowed_kb,
               hello->locked_limit == RLIM_INFINITY ? "unlimited"
                                                    : text_count(hello->locked_limit / 1024).chars,
               is_short ? "; the sample rings shrink, and may lose samples" : "");
}

static void check_sample_rate(struct checks *checks, struct target *target)
{
    int64_t rate = target_read_setting(target, "perf_event_max_sample_rate", 0);
    bool is_low = rate > 0 && rate < USUAL_RATE;
    if (rate > 0)
        checks_add(checks, "sample-rate", is_low ? CHECK_WARNING : CHECK_OK,
                   is_low ? "As root on the target: sysctl -w "
                            "kernel.perf_event_max_sample_rate=100000"
                          : NULL,
                   "perf_event_max_sample_rate is %s%s", text_count(rate).chars,
                   is_low ? ", so even 1,000 samples a second are throttled" : "");
}

/* VTune's drivers write to the counters without asking the kernel. */
static char *loaded_rivals(struct target *target)
{
    g_autofree char *modules = target_read_text(target, "/proc/modules");
    g_auto(GStrv) lines = g_strsplit(modules ?: "", "\n", -1);
    GString *names = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (g_regex_match_simple("^(sep[0-9]\\w*|sepint[0-9]\\w*|vtsspp|oprofile) ", *line, 0, 0))
            g_string_append_printf(names, " %.*s", (int)strcspn(*line, " "), *line);
    return g_string_free(names, false);
}

static void check_rivals(struct checks *checks, struct target *target)
{
    g_autofree char *rivals = loaded_rivals(target);
    g_autofree char *remedy =
        *rivals ? g_strdup_printf("Stop that profiler or, as root on the target: rmmod%s", rivals)
                : g_strdup("Stop that profiler, and unload its driver");
    g_autoptr(GError) error = NULL;
    if (target->is_reserved) {
        failure_of_open(target, &(struct request){0}, &(struct event){.name = (char *)"cycles"},
                        EBUSY, &error);
        checks_add(checks, "other-profilers", CHECK_FAULT, remedy, "%s", error->message);
    } else if (*rivals) {
        checks_add(checks, "other-profilers", CHECK_WARNING, remedy,
                   "loaded:%s. While it collects, micprof's counts can be wrong with no error",
                   rivals);
    } else {
        checks_add(checks, "other-profilers", CHECK_OK, NULL,
                   "no driver of VTune or OProfile is loaded");
    }
}

static void check_offload(struct checks *checks, struct target *target)
{
    g_autoptr(GError) error = NULL;
    if (offload_daemon_check(target, &error))
        checks_add(checks, "offload", CHECK_OK, NULL,
                   "the daemon runs, and this account may sample what it starts");
    else
        checks_add(checks, "offload", CHECK_WARNING, error->message, "--offload will not work");
}

static void note_scif(struct checks *checks, struct target *target)
{
    int mode = session_ask(target->session, WIRE_MODE, NULL, 0, SCIF);
    if (mode < 0)
        checks_add(checks, "scif", CHECK_NOTE, NULL, SCIF ": %s", g_strerror(-mode));
    else
        checks_add(checks, "scif", CHECK_NOTE, NULL, SCIF " has mode %04o", mode & ~S_IFMT);
}

void settings_check(struct checks *checks, struct target *target, struct survey *survey)
{
    survey->processor = target->processor;
    survey->takes_k1om = g_str_equal(target->session->hello.machine, "k1om");
    check_processor(checks, survey, target->denial);
    check_permissions(checks, target, survey);
    check_descriptors(checks, target, survey->topology->cpus->len);
    check_locked_memory(checks, target, survey->topology->cpus->len);
    check_sample_rate(checks, target);
    check_rivals(checks, target);
    if (processor_is_knc(&target->processor)) {
        check_offload(checks, target);
        note_scif(checks, target);
    }
}
