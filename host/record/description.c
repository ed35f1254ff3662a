#include "host/record/description.h"

#include <inttypes.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/record/launch.h"
#include "host/record/machine_id.h"
#include "host/record/target_topology.h"

enum { TEXT_LIMIT = 4096 };

static char *describe_subject(const struct request *request)
{
    if (request->scope == WIRE_SCOPE_PROCESS)
        return g_strdup_printf("process %d", request->pid);
    g_autofree char *command = text_command_line(request->command);
    if (request->scope == WIRE_SCOPE_COMMAND)
        return g_strndup(command, TEXT_LIMIT);
    if (request->scope == WIRE_SCOPE_OFFLOAD)
        return g_strdup_printf("what %.*s offloaded", TEXT_LIMIT, command);
    return g_strdup_printf("%s CPUs%s%.*s", request->cpus ? "chosen" : "all",
                           *command ? " during " : "", TEXT_LIMIT, command);
}

struct run *description_of_run(struct target *target, const struct request *request,
                               const struct topology *known, GError **error)
{
    AUTO(run) *run = run_new();
    rank_note(request->rank, run);
    topology_free(run->topology);
    if (!(run->topology = known ? topology_copy(known) : target_topology(target, error)))
        return NULL;
    int64_t offline = topology_first_offline(run->topology, request->cpus);
    if (offline >= 0) {
        error_usage(error, "-C names CPU %" PRId64 ", which is not online", offline);
        return NULL;
    }

    const struct wire_hello *hello = &target->session->hello;
    g_autofree char *subject = describe_subject(request);
    g_autofree char *environment = launch_openmp_settings(request);
    run->machine_id = machine_id_of(target, run->topology);
    run->host = run_keep(run, hello->node);
    run->machine = run_keep(run, hello->machine);
    run->kernel = run_keep(run, hello->release);
    run->subject = run_keep(run, subject);
    run->environment = run_keep(run, environment);
    run->watches_cpus = request->scope == WIRE_SCOPE_CPUS;
    run->started_us = g_get_real_time();
    return g_steal_pointer(&run);
}
