#include "host/record/record.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/record/plan.h"

enum { TEXT_LIMIT = 4096 };

/* Blocks the signals that are meant for the command, and returns them. */
static sigset_t block_signals(sigset_t *inherited_mask)
{
    static const int passed_on[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++) {
        /* Respect nohup. Shells ignore SIGINT in background jobs, yet scripts stop those with it.
         */
        struct sigaction action;
        sigaction(passed_on[i], NULL, &action);
        if (action.sa_handler != SIG_IGN || passed_on[i] == SIGINT)
            sigaddset(&taken, passed_on[i]);
    }

    /* Neither a full file nor a closed pipe may end the command's run. */
    sigset_t blocked = taken;
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, inherited_mask);
    return taken;
}

static void unblock_signals(const sigset_t *inherited_mask)
{
    sigset_t all;
    sigfillset(&all);
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, inherited_mask, NULL);
}

static char *describe_subject(const struct request *request)
{
    if (request->scope == WIRE_SCOPE_PROCESS)
        return g_strdup_printf("process %d", request->pid);
    g_autofree char *command = text_command_line(request->command);
    if (request->scope == WIRE_SCOPE_COMMAND)
        return g_strndup(command, TEXT_LIMIT);
    return g_strdup_printf("%s CPUs%s%.*s", request->cpus ? "chosen" : "all",
                           *command ? " during " : "", TEXT_LIMIT, command);
}

/* The rest of the environment may hold secrets. */
static char *openmp_settings(void)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    for (char **entry = environ; *entry; entry++)
        if (g_str_has_prefix(*entry, "OMP_") || g_str_has_prefix(*entry, "GOMP_") ||
            g_str_has_prefix(*entry, "KMP_"))
            g_ptr_array_add(settings, *entry);
    g_ptr_array_add(settings, NULL);
    return text_command_line((char *const *)settings->pdata);
}

static struct run *describe_run(struct target *target, const struct request *request,
                                GError **error)
{
    AUTO(run) *run = run_new();
    topology_free(run->topology);
    if (!(run->topology = topology_discover(error)))
        return NULL;
    int64_t offline = topology_first_offline(run->topology, request->cpus);
    if (offline >= 0) {
        error_usage(error, "-C names CPU %" PRId64 ", which is not online", offline);
        return NULL;
    }

    const struct wire_hello *hello = session_hello(target->session);
    g_autofree char *subject = describe_subject(request);
    g_autofree char *environment = openmp_settings();
    run->host = run_keep(run, hello->node);
    run->machine = run_keep(run, hello->machine);
    run->kernel = run_keep(run, hello->release);
    run->subject = run_keep(run, subject);
    run->environment = run_keep(run, environment);
    run->watches_cpus = request->scope == WIRE_SCOPE_CPUS;
    run->started_us = g_get_real_time();
    return g_steal_pointer(&run);
}

static bool follow(struct session *session, struct recorder *recorder, int signals,
                   const struct record_observer *observer, GError **error)
{
    while (recorder_consume(recorder, error)) {
        observer->advanced(recorder_progress(recorder), observer->context);
        if (recorder_is_finished(recorder))
            return true;
        struct pollfd ready[] = {{session_fd(session), POLLIN, 0}, {signals, POLLIN, 0}};
        poll(ready, G_N_ELEMENTS(ready), -1);
        struct signalfd_siginfo signal;
        if (ready[1].revents && read(signals, &signal, sizeof signal) > 0)
            session_send(session, WIRE_SIGNAL, &(struct wire_number){(int32_t)signal.ssi_signo},
                         sizeof(struct wire_number), NULL, 0);
        if (ready[0].revents && !session_read(session, error))
            break;
    }
    return false;
}

static bool record_on(struct target *target, const struct request *request, struct output *output,
                      int signals, const struct record_observer *observer,
                      struct progress *progress, GError **error)
{
    AUTO(run) *run = describe_run(target, request, error);
    AUTO(choice) *choice = run ? choice_make(target, request, run, error) : NULL;
    struct plan plan;
    if (!choice || !plan_start(&plan, target, request, choice, run, error) ||
        !output_publish(output, error))
        return false;
    observer->started(run, observer->context);

    AUTO(recorder) *recorder = recorder_new(target->session, run, output->fd);
    bool finished = follow(target->session, recorder, signals, observer, error);
    *progress = *recorder_progress(recorder);
    if (!finished)
        g_prefix_error(error, "%s is incomplete: ", output->path);
    else if (progress->write_error)
        return error_fail(error, "%s is incomplete: cannot write it: %s", output->path,
                          g_strerror(progress->write_error));
    return finished;
}

bool record_run(const char *agent, const struct request *request, struct output *output,
                const struct record_observer *observer, struct progress *progress, GError **error)
{
    *progress = (struct progress){0};
    sigset_t inherited_mask;
    sigset_t taken = block_signals(&inherited_mask);
    int signals = signalfd(-1, &taken, SFD_CLOEXEC);

    struct session *session = session_start(agent, &inherited_mask, error);
    struct target *target = session ? target_new(session) : NULL;
    bool recorded =
        target && record_on(target, request, output, signals, observer, progress, error);
    target_free(target);

    close(signals);
    unblock_signals(&inherited_mask);
    return recorded;
}
