#include "host/calibrate/counts.h"

#include <math.h>

#include "events_knc/knc_table.h"
#include "events_knc/model_events.h"
#include "events_knc/resolve.h"

enum { FEWEST_STEPS = 1 << 18, BYTES_A_STEP = 256, FEWEST_TO_BLAME_A_COUNTER = 3 };

static const double TOLERANCE = 0.1;

struct reading {
    const char *event;
    int counter;
    double count; /* NAN until it is counted */
    bool is_taken;
};

static bool is_card(const struct rig *rig)
{
    return !rig->is_model && processor_is_knc(&rig->processor);
}

/* Enough to push the set-up's lines out of the last cache. */
static uint64_t steps_of(const struct rig *rig)
{
    return MAX(FEWEST_STEPS, rig_footprint(rig, "read", LEVEL_MEMORY) / BYTES_A_STEP);
}

static bool can_count(const struct rig *rig, const char *name)
{
    struct event *event = event_resolve(&rig->processor, name, NULL);
    bool can = event && (!rig->is_model || model_event_count(event) != COUNT_LIMIT);
    event_free(event);
    return can;
}

static struct reading *take(GArray *readings, unsigned counters)
{
    for (guint i = 0; i < readings->len; i++) {
        struct reading *reading = &g_array_index(readings, struct reading, i);
        if (!reading->is_taken &&
            (!counters || knc_event_find(reading->event)->counters == counters)) {
            reading->is_taken = true;
            return reading;
        }
    }
    return NULL;
}

/* The events of one run. A card's kernel hands out its counters in this order. Another processor
 * gets one at a time, since it may lack any. */
static GPtrArray *next_batch(const struct rig *rig, GArray *readings)
{
    GPtrArray *batch = g_ptr_array_new();
    struct reading *reading = is_card(rig) ? take(readings, KNC_COUNTER_0) : NULL;
    for (reading = reading ?: take(readings, 0); reading;) {
        reading->counter = is_card(rig) ? (int)batch->len : NO_COUNTER;
        g_ptr_array_add(batch, reading);
        reading = rig->is_model                               ? take(readings, 0)
                  : is_card(rig) && batch->len < KNC_COUNTERS ? take(readings, KNC_EITHER_COUNTER)
                                                              : NULL;
    }
    return batch;
}

/* A run of twice the steps has the same set-up, so the difference is the loop's alone. */
static bool count_batch(const struct rig *rig, const char *word, GPtrArray *batch, GError **error)
{
    g_autoptr(GString) events = g_string_new(NULL);
    for (guint i = 0; i < batch->len; i++)
        g_string_append_printf(events, "%s%s", i ? "," : "",
                               ((struct reading *)batch->pdata[i])->event);
    g_autofree char *once = g_strdup_printf("%s --steps %" G_GUINT64_FORMAT, word, steps_of(rig));
    g_autofree char *twice =
        g_strdup_printf("%s --steps %" G_GUINT64_FORMAT, word, 2 * steps_of(rig));
    g_autoptr(GError) failure = NULL;
    AUTO(stat_result) *less = rig_count(rig, once, events->str, NULL, &failure);
    AUTO(stat_result) *more = less ? rig_count(rig, twice, events->str, NULL, &failure) : NULL;
    if (!more && failure->domain != RIG_UNAVAILABLE) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    for (guint i = 0; more && i < batch->len; i++) {
        struct reading *reading = batch->pdata[i];
        reading->count =
            stat_result_value(more, reading->event) - stat_result_value(less, reading->event);
    }
    return true;
}

static void judge(struct count_check *check)
{
    static const struct {
        double ratio;
        const char *verdict;
    } ratios[] = {{1, "right"}, {2, "counts double"}, {0.5, "counts half"}, {4, "counts fourfold"}};
    double due = check->answer->per_step, seen = check->counted / check->steps;
    check->verdict = "not counted";
    if (isnan(seen))
        return;
    if (due == 0) {
        check->is_of_a_kind = check->is_wrong = seen > TOLERANCE;
        check->verdict = check->is_wrong ? "counts" : "right";
        return;
    }
    check->is_wrong = fabs(seen / due - 1) > TOLERANCE;
    check->verdict = seen > due ? "counts too many" : "counts too few";
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
        if (fabs(seen / due / ratios[i].ratio - 1) <= TOLERANCE)
            check->verdict = ratios[i].verdict;
    if (seen / due < TOLERANCE) {
        check->is_of_a_kind = check->answer->is_aside;
        check->verdict = check->is_of_a_kind ? "leaves out" : "counts nothing";
    }
}

char *counts_phrase(const struct count_check *check)
{
    return g_strjoin(" ", check->verdict, check->is_of_a_kind ? check->question->accesses : NULL,
                     NULL);
}

static struct reading reading_of(const GArray *readings, const char *event)
{
    for (guint i = 0; i < readings->len; i++)
        if (g_str_equal(g_array_index(readings, struct reading, i).event, event))
            return g_array_index(readings, struct reading, i);
    return (struct reading){event, NO_COUNTER, NAN};
}

/* Appends the question's checks that the target has events for, and returns their readings. */
static GArray *pose(const struct rig *rig, const struct question *question, const char *fill_event,
                    GArray *checks)
{
    GArray *readings = g_array_new(false, false, sizeof(struct reading));
    for (const struct answer *answer = question->answers; answer->event; answer++) {
        const char *event =
            g_str_equal(answer->event, ANSWER_FILL_EVENT) ? fill_event : answer->event;
        bool is_repeat = event != fill_event && g_str_equal(event, fill_event) &&
                         !processor_is_knc(&rig->processor);
        if (is_repeat || !can_count(rig, event))
            continue;
        g_array_append_val(checks, ((struct count_check){question, answer, event}));
        g_array_append_val(readings, ((struct reading){event, NO_COUNTER, NAN}));
        if (answer->plus)
            g_array_append_val(readings, ((struct reading){answer->plus, NO_COUNTER, NAN}));
    }
    return readings;
}

static bool ask(const struct rig *rig, const struct question *question, const char *fill_event,
                GArray *checks, GError **error)
{
    guint first = checks->len;
    g_autoptr(GArray) readings = pose(rig, question, fill_event, checks);
    g_autofree char *word = rig_word(rig, question->loop, question->level, question->lines);
    while (word) {
        g_autoptr(GPtrArray) batch = next_batch(rig, readings);
        if (!batch->len)
            break;
        if (!count_batch(rig, word, batch, error))
            return false;
    }
    for (guint i = first; i < checks->len; i++) {
        struct count_check *check = &g_array_index(checks, struct count_check, i);
        struct reading reading = reading_of(readings, check->event);
        const char *plus = check->answer->plus;
        check->counter = reading.counter;
        check->steps = (double)steps_of(rig);
        check->counted = reading.count + (plus ? reading_of(readings, plus).count : 0);
        judge(check);
    }
    return true;
}

const char *counts_fault_of_counter(const GArray *checks, int counter)
{
    const char *fault = NULL;
    unsigned witnesses = 0;
    for (guint i = 0; i < checks->len; i++) {
        const struct count_check *check = &g_array_index(checks, struct count_check, i);
        if (check->counter != counter || check->answer->per_step == 0 || check->answer->is_aside ||
            isnan(check->counted))
            continue;
        if (!check->is_wrong || (fault && !g_str_equal(fault, check->verdict)))
            return NULL;
        fault = check->verdict;
        witnesses++;
    }
    return witnesses >= FEWEST_TO_BLAME_A_COUNTER ? fault : NULL;
}

/* A sum that is wrong does not say which of its events is. */
static void note_faults(const GArray *checks, struct calibration *calibration)
{
    for (guint i = 0; i < checks->len; i++) {
        const struct count_check *check = &g_array_index(checks, struct count_check, i);
        if (check->is_wrong && !check->answer->plus)
            g_hash_table_insert(check->is_of_a_kind ? calibration->surprises
                                                    : calibration->miscounts,
                                g_strdup(check->event), counts_phrase(check));
    }
    for (int counter = 0; counter < KNC_COUNTERS; counter++) {
        const char *fault = counts_fault_of_counter(checks, counter);
        for (const struct knc_event *event = knc_events; fault && event->name; event++)
            if (event->counters >> counter & 1)
                g_hash_table_insert(calibration->miscounts, g_strdup(event->name),
                                    g_strdup_printf("%s on counter %d", fault, counter));
    }
}

GArray *counts_check(const struct rig *rig, struct calibration *calibration, GError **error)
{
    g_autoptr(GArray) checks = g_array_new(false, false, sizeof(struct count_check));
    for (const struct question *question = answers_for(calibration->is_card); question->loop;
         question++)
        if (!ask(rig, question, calibration->fill_event, checks, error))
            return NULL;
    note_faults(checks, calibration);
    return g_steal_pointer(&checks);
}
