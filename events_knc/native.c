#include "events_knc/native.h"

#include <inttypes.h>
#include <string.h>

#include "events_knc/cores.h"
#include "events_knc/libpfm.h"
#include "events_knc/lookup.h"

const char *native_libpfm_table(const struct processor *processor)
{
    return core_design_of(processor, 0).libpfm_table;
}

/* The distinct fill events of the core types, of which there are at most two. */
struct fills {
    const struct fill_event *first, *second;
};

static struct fills fills_of(const struct processor *processor)
{
    struct fills fills = {0};
    for (unsigned i = 0; i < processor->core_type_count; i++) {
        const struct fill_event *fill = core_design_of(processor, i).fill;
        if (!fills.first)
            fills.first = fill;
        else if (fill && fill != fills.first)
            fills.second = fill;
    }
    /* The name must not depend on the order in which the core types were found. */
    if (fills.second && strcmp(fills.first->name, fills.second->name) > 0)
        return (struct fills){fills.second, fills.first};
    return fills;
}

static char *fills_name(struct fills fills)
{
    if (!fills.first)
        return NULL;
    return g_strjoin("+", fills.first->name, fills.second ? fills.second->name : NULL, NULL);
}

char *native_fill_name(const struct processor *processor)
{
    return fills_name(fills_of(processor));
}

static struct event *fill_if_named(const struct processor *processor, struct fills fills,
                                   const char *wanted)
{
    g_autofree char *name = fills_name(fills);
    if (!name || g_ascii_strcasecmp(name, wanted) != 0)
        return NULL;
    const char *description = fills.second
                                  ? "Loads filled from memory, by each core type's own event"
                                  : fills.first->description;
    struct event *event = event_new(name, description, fills.first->cause, PERIOD_RARE);
    event->may_be_precise = fills.first->precise;
    for (unsigned i = 0; i < processor->core_type_count; i++) {
        const struct fill_event *fill = core_design_of(processor, i).fill;
        if (fill && (fill == fills.first || fill == fills.second))
            event_set_raw_code(event, processor, i, fill->config, 0);
    }
    return event;
}

static struct event *lookup_fill(const struct processor *processor, const char *name)
{
    struct fills all = fills_of(processor);
    const struct fills choices[] = {all, {all.first, NULL}, {all.second, NULL}};
    struct event *event = NULL;
    for (size_t i = 0; !event && i < G_N_ELEMENTS(choices); i++)
        event = fill_if_named(processor, choices[i], name);
    return event;
}

/* libpfm4 does not say what causes an event, but the vendors' names do. The first rule that
 * matches wins. CAUSE_ANY, which rules no instruction out, is the safe answer. */
static enum event_cause cause_by_name(const char *name)
{
    static const struct {
        const char *words;
        enum event_cause cause;
    } rules[] = {
        {"CYCLE STALL PENDING OUTSTANDING DURATION WALK_ACTIVE", CAUSE_ANY},
        {"ICACHE ITLB L1I CODE_RD IFETCH INSTRUCTION_CACHE FRONTEND_RETIRED", CAUSE_CODE},
        {"BR_ BRANCH", CAUSE_BRANCH},
        {"SW_PREFETCH SOFTWARE_PREFETCH PREFETCH_INSTRUCTIONS", CAUSE_PREFETCH},
        {"LD_ST STORE_FORWARD STORE_TO_LOAD HARDWARE_PREFETCH", CAUSE_ACCESS},
        {"LOAD DATA_RD .LD_ LD_BLOCKS", CAUSE_READ},
        {"STORE RFO", CAUSE_WRITE},
        {"MEM_ L1D L2_ L3_ LLC LAT_CACHE DTLB DATA_CACHE OFFCORE OCR", CAUSE_ACCESS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (event_name_holds(name, rules[i].words))
            return rules[i].cause;
    return CAUSE_ANY;
}

static uint64_t period_by_name(const char *name, enum event_cause cause)
{
    if (cause == CAUSE_ANY)
        return PERIOD_CONSTANT;
    if (event_name_holds(name, "L3_MISS LLC_MISS DRAM"))
        return PERIOD_RARE;
    return event_name_holds(name, "MIS FILL L2_ L3_ LLC") ? PERIOD_MISS : PERIOD_COMMON;
}

static struct event *lookup_libpfm(const struct processor *processor, const struct spec *spec,
                                   GError **error)
{
    const char *table = native_libpfm_table(processor);
    struct libpfm_event encoded;
    if (!table || !libpfm_encode(table, spec->name, spec->attributes, &encoded, error)) {
        g_prefix_error(error, "cannot use '%s': ", spec->text);
        return NULL;
    }
    g_autofree char *stem = g_ascii_strup(spec->name, -1);
    g_autofree char *name = g_strconcat(stem, spec->attributes, NULL);
    g_autofree char *description =
        g_strjoin(": ", encoded.description, encoded.mask_description, NULL);
    enum event_cause cause = cause_by_name(name);
    struct event *event = event_new(name, description, cause, period_by_name(name, cause));
    event->may_be_precise = encoded.precise;
    event_set_raw_code(event, processor, 0, encoded.config, encoded.config1);
    return event;
}

static struct event *new_from_code(const struct processor *processor, uint64_t config)
{
    g_autofree char *name = g_strdup_printf("r%" PRIx64, config);
    struct event *event = event_new(name, "A raw code", CAUSE_ANY, PERIOD_MISS);
    for (unsigned i = 0; i < processor->core_type_count; i++)
        event_set_raw_code(event, processor, i, config, 0);
    return event;
}

struct event *native_lookup(const struct processor *processor, const struct spec *spec,
                            GError **error)
{
    uint64_t config;
    if (spec_is_raw(spec, &config))
        return spec_check_plain(spec, error) ? new_from_code(processor, config) : NULL;
    g_autofree char *name = g_strconcat(spec->name, spec->attributes, NULL);
    return lookup_fill(processor, name) ?: lookup_libpfm(processor, spec, error);
}

void native_add_names(const struct processor *processor, GPtrArray *names)
{
    struct fills fills = fills_of(processor);
    if (fills.first)
        g_ptr_array_add(names, fills_name(fills));
    if (fills.first && fills.second) {
        g_ptr_array_add(names, g_strdup(fills.first->name));
        g_ptr_array_add(names, g_strdup(fills.second->name));
    }
    const char *table = native_libpfm_table(processor);
    if (table)
        libpfm_add_names(table, names);
}
