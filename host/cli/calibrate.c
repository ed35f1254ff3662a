#include <unistd.h>

#include "host/calibrate/summary.h"
#include "host/calibration/store.h"
#include "host/cli/commands.h"
#include "host/cli/examination.h"
#include "host/cli/messages.h"

static void announce(const char *stage)
{
    if (isatty(STDERR_FILENO))
        message("%s", stage);
}

/* A profile that cannot be stored is an error, but its figures are still shown. */
static void calibrate(const struct examination *options, GError **error)
{
    AUTO(measurements) *measurements = calibrate_measure(&options->endpoint, announce, error);
    if (!measurements)
        return;
    const struct calibration *calibration = measurements->calibration;
    g_autofree char *path = !options->endpoint.model && store_save(calibration, error)
                                ? store_path(calibration->machine_id)
                                : NULL;
    AUTO(table) *table = summary_build(measurements, path);
    results_write(&options->results, table, *error ? NULL : error);
}

int command_calibrate(int argc, char **argv)
{
    struct examination options = {0};
    examination_parse(argc, argv,
                      "Times reads, writes, code fetches and gathers at each cache level, checks "
                      "each event against loops whose counts are known, and measures the skid. "
                      "report and stat then give the cost of that machine's misses. Run it while "
                      "the machine is idle.\v"
                      "Examples:\n"
                      "  micprof calibrate\n"
                      "  micprof calibrate --on mic0\n"
                      "  micprof calibrate --on model",
                      &options);
    g_autoptr(GError) error = NULL;
    if (results_check(&options.results, &error))
        calibrate(&options, &error);
    endpoint_clear(&options.endpoint);
    return message_exit_status(error);
}
