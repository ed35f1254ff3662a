#include "host/calibrate/calibrate.h"

#include "events_knc/select.h"
#include "host/calibrate/latencies.h"

static struct calibration *new_calibration(const struct rig *rig)
{
    struct calibration *calibration = calibration_new();
    calibration->machine_id = rig->run->machine_id;
    calibration->host = g_strdup(rig->run->host);
    calibration->measured_seconds = g_get_real_time() / G_USEC_PER_SEC;
    calibration->is_card = processor_is_knc(&rig->processor);
    if (rig->processor.has_pmu) {
        g_autoptr(GPtrArray) usual = events_select(&rig->processor, NULL, NULL, NULL);
        calibration->fill_event = g_strdup(((struct event *)usual->pdata[0])->name);
    }
    return calibration;
}

struct measurements *calibrate_measure(const struct endpoint *endpoint,
                                       void (*begins)(const char *stage), GError **error)
{
    AUTO(measurements) *result = g_new0(struct measurements, 1);
    const struct rig *rig = result->rig = rig_open(endpoint, error);
    if (!rig)
        return NULL;
    struct calibration *calibration = result->calibration = new_calibration(rig);
    if (!rig->is_model) {
        begins("timing the loops");
        if (!(result->curve = latencies_measure(rig, calibration, error)))
            return NULL;
    }
    if (rig->processor.has_pmu) {
        begins("checking the counts");
        if (!(result->counts = counts_check(rig, calibration, error)))
            return NULL;
    }
    if ((result->has_skids = rig->processor.has_pmu && !rig->is_model)) {
        begins("measuring the skid");
        if (!skids_measure(rig, calibration, result->skids, error))
            return NULL;
    }
    return g_steal_pointer(&result);
}

void measurements_free(struct measurements *measurements)
{
    if (!measurements)
        return;
    g_clear_pointer(&measurements->curve, g_array_unref);
    g_clear_pointer(&measurements->counts, g_array_unref);
    calibration_free(measurements->calibration);
    rig_free(measurements->rig);
    g_free(measurements);
}
