#include "host/calibrate/latencies.h"

#include "host/base/error.h"

enum { ROUNDS = 7, SMALLEST_POINT = 8 << 10 };

#define ALL_LEVELS ((1U << LEVEL_COUNT) - 1)
#define OWN_LEVELS (ALL_LEVELS & ~(1U << LEVEL_REMOTE))
#define GATHER_LEVELS (OWN_LEVELS & ~(1U << LEVEL_L3))

static const struct {
    const char *loop;
    unsigned levels, lines;
} plans[TIMED_COUNT] = {
    [TIMED_READ] = {"read", ALL_LEVELS},
    [TIMED_WRITE] = {"update", ALL_LEVELS},
    [TIMED_STORES] = {"write", ALL_LEVELS},
    [TIMED_STREAM] = {"stream", OWN_LEVELS},
    [TIMED_CODE] = {"code", OWN_LEVELS},
    [TIMED_GATHER_1] = {"gather", GATHER_LEVELS, 1},
    [TIMED_GATHER_2] = {"gather", GATHER_LEVELS, 2},
    [TIMED_GATHER_4] = {"gather", GATHER_LEVELS, 4},
    [TIMED_GATHER_8] = {"gather", GATHER_LEVELS, 8},
    [TIMED_GATHER_16] = {"gather", GATHER_LEVELS, 16},
};

uint64_t latencies_footprint(const struct rig *rig, enum timed timed, enum level level)
{
    return rig_footprint(rig, plans[timed].loop, level);
}

/* A word for the program, and where its result goes. */
struct order {
    char *word;
    struct timing *timing;
};

static void clear_order(void *order)
{
    g_free(((struct order *)order)->word);
}

/* Two points to each doubling, until well past the last cache. */
static GArray *new_curve(const struct rig *rig)
{
    GArray *curve = g_array_new(false, false, sizeof(struct curve_point));
    uint64_t last_bytes = rig_footprint(rig, "read", LEVEL_MEMORY) / 2;
    for (uint64_t bytes = SMALLEST_POINT; bytes <= last_bytes; bytes *= 2) {
        g_array_append_val(curve, ((struct curve_point){bytes}));
        if (bytes < last_bytes)
            g_array_append_val(curve, ((struct curve_point){bytes + bytes / 2}));
    }
    return curve;
}

static GArray *new_orders(const struct rig *rig, struct calibration *calibration, GArray *curve)
{
    GArray *orders = g_array_new(false, false, sizeof(struct order));
    g_array_set_clear_func(orders, clear_order);
    for (guint i = 0; i < curve->len; i++) {
        struct curve_point *point = &g_array_index(curve, struct curve_point, i);
        struct order order = {g_strdup_printf("read:%" G_GUINT64_FORMAT, point->bytes),
                              &point->timing};
        g_array_append_val(orders, order);
    }
    for (enum timed timed = 0; timed < TIMED_COUNT; timed++) {
        for (enum level level = 0; level < LEVEL_COUNT; level++) {
            struct order order = {plans[timed].levels >> level & 1
                                      ? rig_word(rig, plans[timed].loop, level, plans[timed].lines)
                                      : NULL,
                                  &calibration->times[timed][level]};
            if (order.word)
                g_array_append_val(orders, order);
        }
    }
    return orders;
}

/* Each line is a word and picoseconds. A remote shell may have printed others. */
static struct timing timing_of(const char *word, char *const *lines)
{
    g_autoptr(GArray) rounds = g_array_new(false, false, sizeof(double));
    g_autofree char *start = g_strconcat(word, " ", NULL);
    for (; *lines; lines++) {
        guint64 picoseconds;
        if (g_str_has_prefix(*lines, start) &&
            g_ascii_string_to_unsigned(*lines + strlen(start), 10, 1, UINT32_MAX, &picoseconds,
                                       NULL))
            g_array_append_val(rounds, (double){(double)picoseconds / 1000});
    }
    return curve_summarise((double *)rounds->data, rounds->len);
}

GArray *latencies_measure(const struct rig *rig, struct calibration *calibration, GError **error)
{
    g_autoptr(GArray) curve = new_curve(rig);
    g_autoptr(GArray) orders = new_orders(rig, calibration, curve);
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (guint i = 0; i < orders->len; i++)
        g_string_append_printf(arguments, "%s ", g_array_index(orders, struct order, i).word);
    g_string_append_printf(arguments, "--rounds %d --memory %" G_GUINT64_FORMAT, ROUNDS,
                           rig_footprint(rig, "read", LEVEL_MEMORY));

    g_autofree char *printed = NULL;
    AUTO(stat_result) *result = rig_count(rig, arguments->str, "task-clock", &printed, error);
    if (!result)
        return NULL;
    g_auto(GStrv) lines = g_strsplit_set(printed, "\r\n", -1);
    for (guint i = 0; i < orders->len; i++) {
        const struct order *order = &g_array_index(orders, struct order, i);
        *order->timing = timing_of(order->word, lines);
    }
    if (calibration->times[TIMED_READ][LEVEL_MEMORY].ns <= 0) {
        error_fail(error, "the loops gave no times: the target's CPU clock may be too coarse");
        return NULL;
    }
    for (guint i = curve->len; i-- > 0;)
        if (g_array_index(curve, struct curve_point, i).timing.ns <= 0)
            g_array_remove_index(curve, i);
    return g_steal_pointer(&curve);
}
