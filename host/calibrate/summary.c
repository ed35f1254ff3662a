#include "host/calibrate/summary.h"

#include <math.h>

#include "events_knc/knc_table.h"
#include "host/base/text.h"
#include "host/calibrate/latencies.h"

struct row {
    const char *kind, *name, *level;
    const char *title, *result; /* for text */
    uint64_t bytes, samples;
    struct timing timing;
    const struct curve_step *step;
    const struct count_check *check;
    const char *verdict;
};

static struct cell known_count(uint64_t count)
{
    return cell_integer(CELL_COUNT, count, count);
}

static void put_row(struct table *table, struct row row)
{
    const struct count_check *check = row.check;
    double due = check ? check->answer->per_step * check->steps : 0;
    double counted = check ? check->counted : NAN;
    bool has_counter = check && check->counter != NO_COUNTER, is_timed = row.timing.ns > 0;
    TABLE_PUT(
        table, {{"kind"}, cell_text(row.kind)}, {{"name"}, cell_text(row.name)},
        {{"level"}, cell_text(row.level)}, {{"bytes"}, known_count(row.bytes)},
        {{"ns"}, cell_real(CELL_REAL, row.timing.ns, is_timed)},
        {{"spread_ns"}, cell_real(CELL_REAL, row.timing.spread_ns, is_timed)},
        {{"below_bytes"}, known_count(row.step ? row.step->below_bytes : 0)},
        {{"above_bytes"}, known_count(row.step ? row.step->above_bytes : 0)},
        {{"loop"}, cell_text(check ? check->question->loop : NULL)},
        {{"counter"}, cell_integer(CELL_ID, has_counter ? check->counter : 0, has_counter)},
        {{"expected"}, cell_real(CELL_REAL, due, check)},
        {{"counted"}, cell_real(CELL_REAL, counted, !isnan(counted))},
        {{"ratio"}, cell_real(CELL_REAL, due > 0 ? counted / due : 0, due > 0 && !isnan(counted))},
        {{"samples"}, known_count(row.samples)}, {{NULL, "WHAT"}, cell_text(row.title)},
        {{NULL, "RESULT"}, cell_text(row.result ?: "")}, {{"verdict"}, cell_text(row.verdict)},
        {{NULL, "VERDICT", CUT_WRAP}, cell_text(row.verdict ?: "")});
    table_end_row(table);
}

/* Three digits of the figure, and as many places of its spread, which is rounded up. */
static char *word_timing(struct timing timing)
{
    if (timing.ns <= 0)
        return g_strdup("-");
    int places = timing.ns < 10 ? 2 : timing.ns < 100 ? 1 : 0;
    double unit = pow(10, -places);
    return g_strdup_printf("%.*f ± %.*f", places, timing.ns, places,
                           ceil(timing.spread_ns / unit) * unit);
}

static void add_cell(GString *line, const char *text)
{
    enum { WIDTH = 13 };
    g_string_append_printf(line, "%*s%s", (int)MAX(WIDTH - g_utf8_strlen(text, -1), 1), "", text);
}

/* In text the times are a grid of their own, with a column for each level. */
static void draw_times(const struct measurements *measurements, struct table *table)
{
    const struct calibration *calibration = measurements->calibration;
    for (int timed = -1; timed < TIMED_COUNT; timed++) {
        g_autoptr(GString) line = g_string_new(NULL);
        bool is_shown = timed < 0;
        g_string_printf(line, "%-10s", timed < 0 ? "ns each" : timed_names[timed]);
        for (enum level level = 0; level < LEVEL_COUNT; level++) {
            g_autofree char *text = timed < 0 ? g_strdup(level_names[level])
                                              : word_timing(calibration->times[timed][level]);
            if (calibration->times[TIMED_READ][level].ns > 0)
                add_cell(line, text);
            is_shown = is_shown || calibration->times[timed][level].ns > 0;
        }
        if (is_shown)
            table_remark(table, REMARK_DETAIL, "%s", line->str);
    }
    table_remark(
        table, REMARK_NOTE,
        "A read and a write wait for the one before; the write is a locked one. Stores go "
        "to scattered lines and a stream reads lines in order, both overlapping. Code is a "
        "jump to another line. A gather has 16 lanes in so many lines. Remote lines were "
        "just written by another core. After the ± is the range of the rounds, or 5%%.");
}

static void put_times(const struct measurements *measurements, struct table *table)
{
    for (enum timed timed = 0; timed < TIMED_COUNT; timed++) {
        for (enum level level = 0; level < LEVEL_COUNT; level++) {
            struct timing timing = measurements->calibration->times[timed][level];
            if (timing.ns > 0)
                put_row(table,
                        (struct row){"time", timed_names[timed], level_names[level],
                                     .bytes = latencies_footprint(measurements->rig, timed, level),
                                     .timing = timing});
        }
    }
    for (guint i = 0; i < measurements->curve->len; i++) {
        struct curve_point point = g_array_index(measurements->curve, struct curve_point, i);
        put_row(table, (struct row){"curve", "read", .bytes = point.bytes, .timing = point.timing});
    }
}

static void put_steps(const struct measurements *measurements, struct table *table)
{
    const uint64_t *sizes = measurements->rig->run->topology->cache_sizes;
    g_autoptr(GArray) steps = curve_steps((const struct curve_point *)measurements->curve->data,
                                          measurements->curve->len);
    uint64_t floor_bytes = 0;
    for (enum level level = 0; level <= LEVEL_L3 && sizes[level]; level++) {
        const struct curve_step *step = curve_step_near(steps, sizes[level], floor_bytes);
        g_autofree char *title =
            g_strdup_printf("%s of %s", level_names[level], text_size((double)sizes[level]).chars);
        g_autofree char *result =
            step ? g_strdup_printf("steps at %s to %s", text_size((double)step->below_bytes).chars,
                                   text_size((double)step->above_bytes).chars)
                 : NULL;
        bool fits = step && curve_step_fits(step, sizes[level]);
        const char *verdict = !step                              ? "no step"
                              : fits                             ? "right"
                              : step->above_bytes < sizes[level] ? "early: others may be using it"
                                                                 : "late";
        put_row(table, (struct row){"step", "read", level_names[level], title, result, sizes[level],
                                    .step = step, .verdict = verdict});
        if (step && step->below_bytes <= 2 * sizes[level])
            floor_bytes = step->above_bytes;
    }
}

static void describe_times(const struct measurements *measurements, struct table *table)
{
    const struct timing(*times)[LEVEL_COUNT] = measurements->calibration->times;
    table_remark(table, REMARK_FINDING,
                 "A read that waits for memory costs %.3g ns, and one for L2 %.3g.",
                 times[TIMED_READ][LEVEL_MEMORY].ns, times[TIMED_READ][LEVEL_L2].ns);
    const struct timing *code = times[TIMED_CODE];
    if (code[LEVEL_L1].ns > 0 && code[LEVEL_L2].ns > 0 && code[LEVEL_MEMORY].ns > 0)
        table_remark(
            table, REMARK_FINDING,
            "An instruction-cache miss adds %.3g ns if L2 has the line, and %.3g from memory.",
            fmax(code[LEVEL_L2].ns - code[LEVEL_L1].ns, 0),
            code[LEVEL_MEMORY].ns - code[LEVEL_L1].ns);
    if (times[TIMED_GATHER_1][LEVEL_L1].ns <= 0)
        table_remark(table, REMARK_WARNING,
                     "Gathers were not timed: x86-64 code needs AVX2 for them.");
    if (measurements->rig->other_cpu == WIRE_NONE)
        table_remark(table, REMARK_WARNING,
                     "Remote lines were not timed: that needs a second core.");
}

static void put_check(const struct count_check *check, struct table *table)
{
    const struct question *question = check->question;
    double due = check->answer->per_step, seen = check->counted / check->steps;
    g_autofree char *name = g_strjoin(" + ", check->event, check->answer->plus, NULL);
    g_autofree char *verdict = counts_phrase(check);
    g_autofree char *result =
        isnan(seen) ? g_strdup(question->accesses)
        : due > 0   ? g_strdup_printf("%.2f x due in %s", seen / due, question->accesses)
                    : g_strdup_printf("%.2f of the %s", fmax(seen, 0) + 0.0, question->accesses);
    put_row(table, (struct row){"count", name, level_names[question->level], name, result,
                                .check = check, .verdict = verdict});
}

/* The wrong ones first. Returns how many those are. */
static unsigned put_checks(const GArray *checks, struct table *table)
{
    unsigned wrong = 0, counted = 0;
    for (int wants_wrong = 1; wants_wrong >= 0; wants_wrong--) {
        for (guint i = 0; i < checks->len; i++) {
            const struct count_check *check = &g_array_index(checks, struct count_check, i);
            if (check->is_wrong != wants_wrong)
                continue;
            put_check(check, table);
            wrong += check->is_wrong;
            counted += !isnan(check->counted);
        }
    }
    if (wrong)
        table_remark(table, REMARK_WARNING, "%u of %u counts are not what their loop must produce.",
                     wrong, counted);
    else if (counted)
        table_remark(table, REMARK_FINDING, "All %u counts are what their loop must produce.",
                     counted);
    for (int counter = 0; counter < KNC_COUNTERS; counter++) {
        const char *fault = counts_fault_of_counter(checks, counter);
        if (fault)
            table_remark(
                table, REMARK_WARNING,
                "Counter %d %s, whatever the event. Stop any other profiler, and try again.",
                counter, fault);
    }
    return wrong;
}

static void list_unchecked(const GArray *checks, struct table *table)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < checks->len; i++) {
        const struct count_check *check = &g_array_index(checks, struct count_check, i);
        g_hash_table_add(checked, (char *)check->event);
        g_hash_table_add(checked, (char *)(check->answer->plus ?: check->event));
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct knc_event *event = knc_events; event->name; event++)
        if (!g_hash_table_contains(checked, event->name))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", event->name);
    table_remark(table, REMARK_NOTE, "No loop has a known answer for %s.", names->str);
}

static void put_skids(const struct measurements *measurements, struct table *table)
{
    for (enum lone lone = 0; lone < LONE_COUNT; lone++) {
        const struct skid_check *check = &measurements->skids[lone];
        g_autofree char *title = g_strconcat("skid after a lone ", lone_names[lone], NULL);
        g_autofree char *result =
            g_strdup_printf("%s samples, %s out of reach", text_count(check->samples).chars,
                            text_percent(check->beyond_share).chars);
        g_autofree char *skid = skid_describe(&measurements->calibration->skids[lone]);
        put_row(table, (struct row){"skid", lone_names[lone], level_names[LEVEL_MEMORY], title,
                                    check->samples ? result : NULL, .samples = check->samples,
                                    .verdict = *check->lack ? check->lack : skid});
    }
}

static void describe_target(const struct measurements *measurements, const char *stored_path,
                            struct table *table)
{
    const struct rig *rig = measurements->rig;
    enum event_source source = rig->is_model            ? SOURCE_MODEL
                               : rig->processor.has_pmu ? SOURCE_PMU
                                                        : SOURCE_TIMER;
    table_origin(table, event_source_name(source), measurements->calibration->fill_event, true);
    table_fact(table, "host", cell_text(rig->run->host), true);
    table_fact(table, "profile", cell_text(stored_path), false);
    if (rig->is_model)
        table_remark(table, REMARK_HEADING,
                     "Counts of a model (%s), not measurements. It has no clock, so nothing was "
                     "timed, and no profile is stored.",
                     rig->run->host);
    else
        table_remark(table, REMARK_HEADING, "Calibration of %s, on CPU %u.", rig->run->host,
                     rig->cpu);
    if (stored_path)
        table_remark(table, REMARK_NOTE, "Stored in %s, for report and stat.", stored_path);
    if (!rig->processor.has_pmu)
        table_remark(table, REMARK_WARNING,
                     "This machine has no PMU, so no count was checked and no skid measured.");
}

struct table *summary_build(const struct measurements *measurements, const char *stored_path)
{
    struct table *table = table_new();
    put_row(table, (struct row){0});
    if (measurements->curve) {
        describe_times(measurements, table);
        put_steps(measurements, table);
    }
    if (measurements->has_skids)
        put_skids(measurements, table);
    unsigned wrong = measurements->counts ? put_checks(measurements->counts, table) : 0;
    table_fact(table, "wrong_counts", cell_integer(CELL_COUNT, wrong, measurements->counts), false);
    table->text_rows = table_row_count(table);
    if (measurements->curve) {
        put_times(measurements, table);
        draw_times(measurements, table);
    }
    if (measurements->has_skids && measurements->calibration->is_card)
        list_unchecked(measurements->counts, table);
    describe_target(measurements, stored_path, table);
    return table;
}
