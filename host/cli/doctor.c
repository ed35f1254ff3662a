#include "host/doctor/doctor.h"

#include <unistd.h>

#include "host/base/error.h"
#include "host/cli/commands.h"
#include "host/cli/examination.h"
#include "host/cli/messages.h"

int command_doctor(int argc, char **argv)
{
    struct examination options = {.model_refusal =
                                      "the model has no link, limits or counters to check"};
    examination_parse(
        argc, argv,
        "Checks whether a target can be profiled, and gives the remedy for each fault. It runs "
        "a small workload there, and changes no setting. The exit status is 1 after a fault.\v"
        "Examples:\n"
        "  micprof doctor\n"
        "  micprof doctor --on root@mic0 -o doctor.txt",
        &options);
    if (options.endpoint.destination && isatty(STDERR_FILENO))
        message("checking %s; a card takes several short recordings", options.endpoint.destination);
    g_autoptr(GError) error = NULL;
    struct checks checks;
    checks_begin(&checks);
    if (results_check(&options.results, &error) &&
        doctor_examine(&checks, &options.endpoint, &error)) {
        checks_end(&checks, options.endpoint.destination ?: "local");
        results_write(&options.results, checks.table, &error);
    }
    table_free(checks.table);
    endpoint_clear(&options.endpoint);
    return message_exit_status(error) ?: checks.counts[CHECK_FAULT] ? ERROR_FAILED : 0;
}
