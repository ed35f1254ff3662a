#include "host/record/failure.h"

#include <errno.h>
#include <inttypes.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/binary/elf_file.h"

static bool explain_denial(struct target *target, const struct request *request,
                           const struct event *event, int number, GError **error)
{
    const struct wire_hello *hello = &target->session->hello;
    int64_t paranoid = target_read_setting(target, "perf_event_paranoid", INT64_MIN);
    bool all_refused = target_probe_timer(target, 0, WIRE_NONE) != 0;

    /* perf_event_paranoid always answers EACCES; filters answer as they are told, mostly EPERM. */
    if (all_refused && hello->filtered && (number != EACCES || paranoid <= 2))
        return error_fail(error,
                          "a seccomp filter, as containers have, refused perf_event_open (%s). "
                          "Start the container with --cap-add PERFMON, or with a seccomp profile "
                          "that allows the call",
                          g_strerror(number));
    if (number == ENOSYS)
        return error_fail(error, "the kernel was built without perf events (CONFIG_PERF_EVENTS)");

    bool whole_cpus = request->scope == WIRE_SCOPE_CPUS, kernel_mode = event && event->kernel;
    int allowed = whole_cpus ? 0 : kernel_mode ? 1 : 2;
    if (paranoid > allowed)
        return error_fail(error,
                          "perf_event_paranoid is %" PRId64 ", so the kernel refused to %s. Run as "
                          "root, or: sudo sysctl kernel.perf_event_paranoid=%d",
                          paranoid,
                          whole_cpus    ? "sample whole CPUs"
                          : kernel_mode ? "count in kernel mode"
                                        : "open any perf event",
                          allowed);
    if (request->scope == WIRE_SCOPE_PROCESS && !all_refused)
        return error_fail(error,
                          "process %d belongs to another user, or may not be traced. Run as its "
                          "owner or as root",
                          request->pid);
    return error_fail(error,
                      "perf_event_open was refused (%s), though neither perf_event_paranoid nor a "
                      "seccomp filter forbids it: look at SELinux or AppArmor",
                      g_strerror(number));
}

bool failure_of_open(struct target *target, const struct request *request,
                     const struct event *event, int number, GError **error)
{
    const char *name = event ? event->name : "the event that follows mappings";
    switch (number) {
    case EACCES:
    case EPERM:
    case ENOSYS:
        return explain_denial(target, request, event, number, error);
    case ESRCH:
        return error_fail(error, "the process ended before it could be sampled");
    case EBUSY:
        return error_fail(error,
                          "cannot open %s: another profiler's driver (OProfile, VTune) has "
                          "reserved the counters",
                          name);
    case ENOENT:
    case EOPNOTSUPP:
        return error_fail(error, "this machine cannot sample %s; `micprof events` lists others",
                          name);
    default:
        break;
    }
    int64_t highest_rate = target_read_setting(target, "perf_event_max_sample_rate", INT64_MAX);
    if (number == EINVAL && request->frequency > (uint64_t)highest_rate)
        return error_usage(error, "-F %" PRIu64 " is above perf_event_max_sample_rate, %" PRId64,
                           request->frequency, highest_rate);
    return error_fail(error, "the kernel refused to open %s: %s", name, g_strerror(number));
}

static bool is_host_program(const char *path)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    AUTO(elf_file) *file = bytes ? elf_file_try(bytes) : NULL;
    return file && file->header.e_machine == EM_X86_64;
}

static bool explain_exec(struct target *target, const struct request *request, int number,
                         GError **error)
{
    const char *command = request->command[0], *destination = target->session->destination;
    g_autofree char *where = destination ? g_strconcat(" on ", destination, NULL) : g_strdup("");
    bool is_path = strchr(command, '/');
    g_autofree char *path =
        g_build_filename(*command != '/' && request->folder ? request->folder : "", command, NULL);
    if (number == ENOENT && is_path && target_has_file(target, path))
        return error_fail(error, "cannot run %s%s: its interpreter or loader is missing", command,
                          where);
    if ((number == ENOENT || number == ENOEXEC) && target_is_card(target) &&
        is_host_program(command))
        return error_fail(error,
                          "cannot run %s%s: it is not built for the card. If it offloads, add "
                          "--offload; otherwise build it for k1om (icc -mmic)",
                          command, where);
    if (number == ENOENT && destination && g_file_test(command, G_FILE_TEST_IS_REGULAR))
        return error_fail(error,
                          "cannot run %s%s: it or its loader is not there. Only k1om programs are "
                          "copied by themselves; for others, use --copy %s -- ./%s",
                          command, where, command, text_base_name(command));
    if (number == ENOENT && !is_path)
        return error_fail(error, "%s: command not found%s", command, where);
    if (number == ENOEXEC)
        return error_fail(error, "cannot run %s%s: it is no program for this machine (%s)%s",
                          command, where, target->session->hello.machine,
                          destination ? ""
                          : request->scope == WIRE_SCOPE_OFFLOAD
                              ? ". For a card's program, leave out --offload"
                              : ". For a card's program, add --on mic0");
    return error_fail(error, "cannot run %s%s: %s", command, where, g_strerror(number));
}

bool failure_of_start(struct target *target, const struct request *request, const GPtrArray *events,
                      const struct wire_failed *failed, GError **error)
{
    const char *reason = g_strerror(failed->error);
    switch (failed->step) {
    case WIRE_STEP_FORK:
        return error_fail(error, "cannot start a process: %s", reason);
    case WIRE_STEP_THREADS:
        return error_fail(error, "there is no process %d", request->pid);
    case WIRE_STEP_DESCRIPTORS:
        return error_fail(error,
                          "these events need %s file descriptors, and the hard limit (ulimit -Hn) "
                          "is %s. Have root raise it, or choose fewer events",
                          text_count(failed->needed).chars, text_count(failed->limit).chars);
    case WIRE_STEP_OPEN:
        return failure_of_open(
            target, request,
            events && (guint)failed->event < events->len ? events->pdata[failed->event] : NULL,
            failed->error, error);
    case WIRE_STEP_RING:
        if (failed->error != EPERM)
            return error_fail(error, "cannot map the sample rings: %s", reason);
        return error_fail(error,
                          "even the smallest sample rings need more locked memory. Other profilers "
                          "have used up perf_event_mlock_kb, and ulimit -l is %s KiB",
                          text_count(failed->limit / 1024).chars);
    case WIRE_STEP_FOLDER:
        return error_fail(error, "cannot start the command in %s: %s",
                          request->folder ?: "its folder", reason);
    case WIRE_STEP_STACK:
        return error_fail(error, "--stack is above the hard limit (ulimit -Hs) of %s KiB",
                          text_count(failed->limit / 1024).chars);
    case WIRE_STEP_EXEC:
        if (request->command)
            return explain_exec(target, request, failed->error, error);
        break;
    default:
        break;
    }
    return session_fail_nonsense(error);
}
