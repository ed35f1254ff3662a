#include "host/gathers/advice.h"

#include <math.h>

#include "events_knc/resolve.h"
#include "host/profile/statistics.h"
#include "host/profile/wording.h"

#define MIB (1024.0 * 1024)

static const double negligible_share = 0.02, noticeable_share = 0.05;
static const double uneven_ratio = 1.25;
static const double sparse_mask = 0.3;  /* of the lanes */
static const double typical_part = 0.5; /* of the executions, for a pattern to decide */
static const double seldom = 0.25;      /* times an execution */
static const double nearly_all = 0.9;
static const double widest_structure = 512; /* bytes; a longer stride is rather a matrix's row */

/* A site, and what its figures were taken with. */
struct subject {
    const struct gather_evidence *evidence;
    const struct lane_figures *figures;
    const struct profile *profile;
    bool is_gather;
    bool is_for_knc;   /* the code is the card's, or the figures are the model's of it */
    const char *event; /* in lower case; "" for a binary alone */
    bool counts_pages, counts_misses;
    struct advice advice;
};

G_GNUC_PRINTF(4, 5)
static bool advise(struct subject *subject, enum advice_kind kind, const char *step,
                   const char *reason, ...)
{
    va_list arguments;
    va_start(arguments, reason);
    subject->advice = (struct advice){kind, step};
    g_vsnprintf(subject->advice.reason, sizeof subject->advice.reason, reason, arguments);
    va_end(arguments);
    return true;
}

/* A gather that hits, or whose misses are of another kind, still costs cycles. The model has no
 * figure for those, but it knows that a site touched more lines than the run had events. */
static bool is_busy(const struct subject *subject)
{
    enum { FEWEST_LINES = 10000 };
    const struct lane_figures *figures = subject->figures;
    return figures->origin == ORIGIN_MODEL && subject->counts_misses && !subject->counts_pages &&
           !subject->evidence->loop.prefetches &&
           (double)figures->vectors * figures->lines >
               (double)MAX(subject->profile->total.events, FEWEST_LINES);
}

static bool judge_cost(struct subject *subject)
{
    const struct profile *profile = subject->profile;
    if (!profile || is_busy(subject))
        return false;
    if (profile->event->cause == CAUSE_CODE || profile->event->cause == CAUSE_BRANCH)
        return advise(subject, ADVICE_MEASURE,
                      "Choose an event of time or of data misses, with -e.",
                      "%s says nothing of a gather's cost.", profile->event->name);
    const struct cost *cost = &subject->evidence->cost;
    double share = profile_share(profile, (double)cost->attributed);
    if (share >= negligible_share)
        return false;
    if (profile->event->period != 1 &&
        statistics_share_interval(share, profile->total.samples).high > noticeable_share)
        return advise(subject, ADVICE_MEASURE, "Record a longer run, or sample more often.",
                      "%s sample%s cannot show whether it matters.",
                      text_count(profile->total.samples).chars,
                      text_plural(profile->total.samples));
    if (profile_share(profile, cost->high) > noticeable_share)
        return advise(subject, ADVICE_MEASURE, "See `micprof annotate` at its address.",
                      "The samples do not settle its share, which may be up to %s.",
                      text_percent(profile_share(profile, cost->high)).chars);
    return advise(subject, ADVICE_LEAVE, "Leave it alone.", "It takes under %.0f%% of the %s.",
                  100 * negligible_share, wording_noun(profile->event));
}

static bool judge_balance(struct subject *subject)
{
    return subject->profile && subject->evidence->imbalance >= uneven_ratio &&
           advise(subject, ADVICE_REBALANCE,
                  "Rebalance the threads: split the loop by its work, or use schedule(dynamic).",
                  "The busiest thread has %.2f times the mean %s in this function.",
                  subject->evidence->imbalance, wording_noun(subject->profile->event));
}

static bool judge_mask(struct subject *subject)
{
    const struct lane_figures *figures = subject->figures;
    return lane_figures_are_firm(figures) &&
           figures->active_lanes <= sparse_mask * subject->evidence->lanes &&
           advise(subject, ADVICE_COMPACT,
                  "Compact the mask: pack the live indices into a list first, and loop over that.",
                  "Only %.1f of its %u lanes are active.", figures->active_lanes,
                  subject->evidence->lanes);
}

static bool advise_on_stride(struct subject *subject, const char *when)
{
    double size = fabs((double)subject->figures->stride);
    if (size == subject->evidence->element_size)
        return advise(subject, ADVICE_LOAD,
                      subject->is_gather ? "Use a plain load, and reverse the lanes."
                                         : "Reverse the lanes, and use a plain store.",
                      "Its elements are consecutive, in falling order%s.", when);
    return advise(
        subject, ADVICE_SOA,
        size && size <= widest_structure
            ? "Turn the array of structures into a structure of arrays."
            : "Make the lanes adjacent: swap the loops, transpose the array, or give the field an "
              "array of its own.",
        "Its lanes lie %s apart%s.%s", size ? text_size(size).chars : "evenly", when,
        subject->is_for_knc && size > SHAPE_LINE_SIZE
            ? " KNC's hardware prefetcher does not follow strides."
            : "");
}

static bool judge_regular(struct subject *subject)
{
    const struct lane_figures *figures = subject->figures;
    bool is_known = figures->origin == ORIGIN_BINARY || lane_figures_are_firm(figures);
    if (!is_known || figures->pattern > SHAPE_STRIDED ||
        figures->mix[figures->pattern] < typical_part)
        return false;
    double part = figures->mix[figures->pattern];
    g_autofree char *when =
        part >= nearly_all
            ? g_strdup("")
            : g_strdup_printf(" in %.0f%% of executions, so give those a path of their own",
                              100 * part);
    if (figures->pattern == SHAPE_UNIFORM)
        return advise(subject, ADVICE_BROADCAST,
                      subject->is_gather ? "Load the one element, and broadcast it."
                                         : "Store the last active lane alone.",
                      "All its lanes have one address%s.", when);
    if (figures->pattern == SHAPE_CONTIGUOUS)
        return advise(subject, ADVICE_LOAD,
                      subject->is_gather ? "Use a plain load from the first index."
                                         : "Use a plain store at the first index.",
                      "Its elements are consecutive%s.%s", when,
                      figures->active_lanes <= subject->evidence->lanes - seldom
                          ? " Some lanes are off, so keep the mask."
                          : "");
    return advise_on_stride(subject, when);
}

static const char huge_pages_step[] =
    "Use huge pages: align the array to 2 MiB, and madvise(MADV_HUGEPAGE) it before first use.";

static bool judge_page_event(struct subject *subject)
{
    return subject->counts_pages && subject->figures->backing != SHAPE_HUGE_PAGES &&
           advise(subject, ADVICE_HUGE_PAGES, huge_pages_step, "Its cost is in %s.",
                  subject->profile->event->name);
}

static const char *prefetch_step(const struct subject *subject)
{
    return subject->is_for_knc ? "Prefetch into L2 through indices a few trips ahead: "
                                 "_mm_prefetch(&x[index[i + D]], _MM_HINT_T1)."
                               : "Prefetch through indices some 100 elements ahead: "
                                 "__builtin_prefetch(&x[index[i + D]]).";
}

static const char reorder_step[] =
    "Reorder or block the indices, so that successive ones fall in the same part of the array.";

static bool judge_unseen(struct subject *subject)
{
    const struct lane_figures *figures = subject->figures;
    if (lane_figures_are_firm(figures))
        return false;
    if (!subject->profile)
        return true;
    if (subject->profile->capture->shapes->len)
        return advise(subject, ADVICE_MEASURE, "Record a longer run with --indices.",
                      "Too few of its vectors were read: %s.", text_count(figures->vectors).chars);
    if (image_isa(subject->evidence->image) != ISA_K1OM)
        return advise(subject, ADVICE_MEASURE, "Record again with --indices.",
                      "The binary does not tell which addresses it touches.");
    if (!subject->counts_misses)
        return advise(subject, ADVICE_MEASURE, "Record with --group gather, to see if it misses.",
                      "This event does not tell misses from other costs.");
    if (!subject->evidence->loop.prefetches)
        return advise(subject, ADVICE_PREFETCH, prefetch_step(subject),
                      "It misses, its loop prefetches through no index, and KNC's hardware "
                      "prefetches only sequential lines.");
    return advise(subject, ADVICE_REORDER, reorder_step, "It misses although its loop prefetches.");
}

/* The cache that the event is about; for time, the largest that a core has to itself. */
static double cache_size(const struct subject *subject, unsigned *level)
{
    static const double of_knc[] = {32 << 10, 512 << 10};
    bool is_past_l1 = event_name_holds(subject->event, "l2 l3 llc dram cache-misses");
    *level = subject->counts_misses && !is_past_l1 ? 1 : 2;
    uint64_t size = subject->profile->capture->run->topology->cache_sizes[*level - 1];
    return size ? (double)size : of_knc[*level - 1];
}

/* A table that takes little of the cache stays there, whatever else the loop reads. */
static bool shares_cache(const struct subject *subject, double cache)
{
    double reach = subject->figures->reach;
    return reach > cache / 8 && reach <= cache && subject->evidence->loop_reach > cache;
}

/* Only the model counts both the fills and the executions. */
static bool judge_new_lines(struct subject *subject)
{
    const double many = 0.5;
    double fills = (double)subject->evidence->cost.attributed / (double)subject->figures->vectors;
    return subject->figures->origin == ORIGIN_MODEL && event_name_holds(subject->event, "fill") &&
           !subject->evidence->loop.prefetches && fills >= many &&
           advise(subject, ADVICE_PREFETCH, prefetch_step(subject),
                  "It moves in short steps, but to new lines: %.1f fills an execution.", fills);
}

static bool judge_near(struct subject *subject)
{
    static const char step[] = "Leave the indices alone; only running it less would save much.";
    const struct lane_figures *figures = subject->figures;
    unsigned level;
    double cache = cache_size(subject, &level);
    if (figures->reach <= cache && !shares_cache(subject, cache))
        return judge_new_lines(subject) ||
               advise(subject, ADVICE_LEAVE, step,
                      "Successive executions stay within about %s, which L%u holds.",
                      text_size(figures->reach).chars, level);
    return figures->far_lines < seldom &&
           advise(subject, ADVICE_LEAVE, step,
                  "Each execution stays on or beside the lines of the one before.");
}

/* Small pages cost little beside the misses until the range is many times what the TLB maps. */
static bool judge_pages(struct subject *subject)
{
    const struct lane_figures *figures = subject->figures;
    double beyond_tlb = subject->is_for_knc ? 16 * MIB : 192 * MIB;
    return figures->backing == SHAPE_SMALL_PAGES && figures->reach >= beyond_tlb &&
           !(figures->new_pages < seldom) &&
           advise(subject, ADVICE_HUGE_PAGES, huge_pages_step,
                  "It ranges over about %s of 4 KiB pages%s, far more than the TLB maps.",
                  text_size(figures->reach).chars,
                  figures->origin == ORIGIN_MODEL ? " in the model" : "");
}

static bool judge_far(struct subject *subject)
{
    const struct lane_figures *figures = subject->figures;
    bool prefetches = subject->evidence->loop.prefetches;
    unsigned level;
    double cache = cache_size(subject, &level);
    bool is_shared = shares_cache(subject, cache);
    bool only_waits = figures->pattern == SHAPE_CLUSTERED && !prefetches;
    return advise(subject, only_waits ? ADVICE_PREFETCH : ADVICE_REORDER,
                  only_waits ? prefetch_step(subject) : reorder_step,
                  "%s over about %s, and L%u holds %s. %s",
                  is_shared ? "The sites of its loop jump" : "It jumps",
                  text_size(is_shared ? subject->evidence->loop_reach : figures->reach).chars,
                  level, text_size(cache).chars,
                  only_waits ? "Its lanes share lines already, but no hardware foresees the jumps."
                  : prefetches ? "Its loop prefetches already."
                               : "If the order is fixed, prefetch instead.");
}

/* Where a step leaves the recorded event as it is, `diff` would seem to show that it failed. */
static const char *caveat(const struct subject *subject)
{
    switch (subject->advice.kind) {
    case ADVICE_BROADCAST:
    case ADVICE_LOAD:
    case ADVICE_COMPACT:
        return subject->counts_misses || subject->counts_pages
                   ? " The step saves instructions; the same lines are still fetched."
                   : "";
    case ADVICE_HUGE_PAGES:
        return subject->counts_misses && !subject->counts_pages
                   ? " The gain is in page walks, not in cache misses."
                   : "";
    case ADVICE_PREFETCH:
        return subject->counts_misses
                   ? " The step hides misses, which may then count at the prefetch."
                   : "";
    default:
        return "";
    }
}

struct advice advice_for(const struct gather_evidence *evidence, const struct profile *profile)
{
    /* The first rule that fits holds. */
    static bool (*const rules[])(struct subject *) = {judge_cost,    judge_balance,    judge_mask,
                                                      judge_regular, judge_page_event, judge_unseen,
                                                      judge_near,    judge_pages,      judge_far};
    bool is_for_knc = image_isa(evidence->image) == ISA_K1OM ||
                      (profile && profile->event->source == SOURCE_MODEL);
    /* On a card, perf's generic names mean other things: cache-misses are those of L1. */
    const char *name = profile ? profile->event->name : "";
    g_autofree char *event =
        g_ascii_strdown((profile && is_for_knc ? event_knc_name(name) : NULL) ?: name, -1);
    struct subject subject = {
        .evidence = evidence,
        .figures = &evidence->figures,
        .profile = profile,
        .is_gather = evidence->site.kind == SITE_GATHER,
        .is_for_knc = is_for_knc,
        .event = event,
        .counts_pages = event_name_holds(event, "tlb page_walk faults"),
        .counts_misses = event_name_holds(event, "miss fill dram"),
    };
    for (size_t rule = 0; !rules[rule](&subject); rule++)
        continue;
    g_strlcat(subject.advice.reason, caveat(&subject), sizeof subject.advice.reason);
    return subject.advice;
}

const char *advice_name(enum advice_kind kind)
{
    static const char *const names[] = {[ADVICE_LEAVE] = "leave",
                                        [ADVICE_MEASURE] = "measure",
                                        [ADVICE_REBALANCE] = "rebalance",
                                        [ADVICE_COMPACT] = "compact",
                                        [ADVICE_BROADCAST] = "broadcast",
                                        [ADVICE_LOAD] = "load",
                                        [ADVICE_SOA] = "soa",
                                        [ADVICE_HUGE_PAGES] = "huge-pages",
                                        [ADVICE_PREFETCH] = "prefetch",
                                        [ADVICE_REORDER] = "reorder"};
    return names[kind];
}
