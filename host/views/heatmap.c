#include "host/views/heatmap.h"

#include <inttypes.h>
#include <math.h>

#include "host/balance/agent_core.h"
#include "host/balance/balance.h"
#include "host/profile/costs.h"
#include "host/profile/loads.h"
#include "host/profile/members.h"
#include "host/profile/wording.h"
#include "host/warnings/provenance.h"

enum { TIME_BINS = 50, TOP_SITES = 8, MOST_MERGED_ROWS = 256 };

void heatmap_prepare(struct query *query, enum heatmap_kind kind)
{
    static const enum breakdown breakdowns[] = {[HEATMAP_CORE] = BREAKDOWN_NONE,
                                                [HEATMAP_TIME] = BREAKDOWN_TIME,
                                                [HEATMAP_SITE] = BREAKDOWN_LOCATION};
    query->breakdown = breakdowns[kind];
    query->most_time_bins = TIME_BINS;
}

static void allocate_values(struct heatmap *heatmap, double blank)
{
    size_t count = (size_t)heatmap->row_labels->len * heatmap->column_labels->len;
    heatmap->values = g_new0(double, count + 1);
    for (size_t i = 0; i < count; i++)
        heatmap->values[i] = blank;
}

static void put_value(struct heatmap *heatmap, double value)
{
    TABLE_PUT(heatmap->table, {{"value"}, wording_rounded(value)});
    table_end_row(heatmap->table);
}

static void put_cpu(struct heatmap *heatmap, const struct capture *capture,
                    const struct agent_core *agent, const struct cpu *cpu, double value)
{
    struct origin own = merge_cpu(capture, cpu->number);
    if (capture->merge)
        members_put_host(capture, own.run, heatmap->table);
    TABLE_PUT(heatmap->table,
              {{"core"}, cell_integer(CELL_ID, merge_core(capture, cpu->core).id, true)},
              {{"thread"}, cell_integer(CELL_ID, cpu->thread, true)},
              {{"cpu"}, cell_integer(CELL_ID, own.id, true)});
    agent_core_put(agent, agent_core_is(agent, cpu->core), heatmap->table);
    put_value(heatmap, value);
}

/* Each host has a row for each hardware thread of a core. Returns every host's first row. */
static unsigned *label_hosts(struct heatmap *heatmap, const struct capture *capture,
                             const struct agent_core *agent)
{
    unsigned hosts = merge_host_count(capture), *first_rows = g_new0(unsigned, hosts);
    heatmap->row_title = hosts > 1 ? "host/thread" : "thread";
    heatmap->has_bare_labels = hosts == 1;
    for (unsigned member = 0, host = 0; member < merge_member_count(capture); member++) {
        if (merge_host_of(capture, member) != host)
            continue;
        const struct run *run = merge_member(capture, member)->run;
        g_autofree char *name = text_printable(run->host);
        first_rows[host++] = heatmap->row_labels->len;
        for (uint32_t thread = 0; thread < run->topology->threads_per_core; thread++)
            g_ptr_array_add(heatmap->row_labels, hosts > 1 ? g_strdup_printf("%s/%u", name, thread)
                                                           : g_strdup_printf("%u", thread));
        for (uint32_t core = 0; core < run->topology->core_count; core++) {
            if (core == heatmap->column_labels->len)
                g_ptr_array_add(heatmap->column_labels, g_strdup_printf("%u", core));
            if (agent_core_is(agent, merge_core_number(capture, member, core)))
                g_array_append_val(heatmap->marks,
                                   ((struct heatmap_mark){heatmap->row_labels->len - 1, core}));
        }
    }
    return first_rows;
}

static void fill_cores(struct heatmap *heatmap, const struct profile *profile,
                       const struct agent_core *agent)
{
    const struct capture *capture = profile->capture;
    heatmap->column_title = "core";
    heatmap->cell_title = "hardware thread";
    g_autofree unsigned *first_rows = label_hosts(heatmap, capture, agent);
    allocate_values(heatmap, NAN);

    put_cpu(heatmap, capture, agent, &(struct cpu){0}, 0);
    g_autoptr(GArray) loads = loads_by(profile, UNIT_CPU);
    uint64_t not_drawn = 0;
    for (guint i = 0; i < loads->len; i++) {
        const struct load *load = &g_array_index(loads, struct load, i);
        const struct cpu *cpu = topology_cpu(capture->run->topology, load->id);
        if (!cpu) {
            not_drawn += load->all.samples;
            continue;
        }
        struct origin core = merge_core(capture, cpu->core);
        *heatmap_cell(heatmap, first_rows[merge_host_of(capture, core.member)] + cpu->thread,
                      core.id) = (double)load->all.events;
        put_cpu(heatmap, capture, agent, cpu, (double)load->all.events);
    }
    if (not_drawn)
        table_remark(heatmap->table, REMARK_WARNING,
                     "%s samples have no known CPU, and are not drawn.",
                     text_count(not_drawn).chars);
}

/* The rows of a map of threads. */
struct rows {
    const struct capture *capture;
    const struct agent_core *agent;
    bool are_ranks;
    struct numbering tids; /* numbered as their rows are */
};

static char *label_member(const struct rows *rows, unsigned member)
{
    const struct capture *own = merge_member(rows->capture, member);
    return rows->are_ranks ? g_strdup_printf("%d", own->run->rank) : text_printable(own->path);
}

static char *label_thread(const struct rows *rows, int32_t tid)
{
    struct origin own = merge_thread(rows->capture, tid);
    g_autofree char *member = rows->capture->merge ? label_member(rows, own.member) : NULL;
    g_autofree char *number = g_strdup_printf("%" PRId64, own.id);
    return g_strconcat(agent_core_was_shared_by(rows->agent, tid) ? "*" : "", member ?: "",
                       member ? "/" : "",
                       own.id == NO_ID      ? "-"
                       : own.id == IDLE_TID ? IDLE_NAME
                                            : number,
                       NULL);
}

static void label_threads(struct heatmap *heatmap, const struct profile *profile,
                          const struct team *team, struct rows *rows)
{
    heatmap->row_title = "thread";
    heatmap->has_row_totals = true;
    heatmap->has_bare_tids = !rows->capture->merge;
    g_autoptr(GArray) loads = team_with_all_threads(team, profile);
    for (guint i = 0; i < loads->len; i++) {
        int32_t tid = (int32_t)g_array_index(loads, struct load, i).id;
        numbering_add(&rows->tids, (uint32_t)tid);
        g_ptr_array_add(heatmap->row_labels, label_thread(rows, tid));
    }
}

/* Thousands of rows make no picture. The table keeps them. */
static void fold_into_members(struct heatmap *heatmap, const struct rows *rows)
{
    g_autofree double *by_thread = heatmap->values;
    g_ptr_array_set_size(heatmap->row_labels, 0);
    for (unsigned member = 0; member < merge_member_count(rows->capture); member++)
        g_ptr_array_add(heatmap->row_labels, label_member(rows, member));
    allocate_values(heatmap, 0);
    const double *value = by_thread;
    for (uint32_t row = 0; row < rows->tids.count; row++) {
        unsigned member = merge_thread(rows->capture, (int32_t)rows->tids.keys[row]).member;
        for (guint column = 0; column < heatmap->column_labels->len; column++)
            *heatmap_cell(heatmap, member, column) += *value++;
    }
    heatmap->row_title = rows->are_ranks ? "rank" : "input";
    table_remark(heatmap->table, REMARK_HEADING,
                 "Each row adds up the threads of one %s. Name a single capture to see those.",
                 heatmap->row_title);
}

static void put_tid(struct heatmap *heatmap, const struct rows *rows, int32_t tid)
{
    struct origin own = merge_thread(rows->capture, tid);
    if (rows->capture->merge)
        members_put(rows->capture, own.member, rows->are_ranks, heatmap->table);
    TABLE_PUT(heatmap->table, {{"tid"}, cell_integer(CELL_ID, own.id, own.id != NO_ID)});
    agent_core_put(rows->agent, agent_core_was_shared_by(rows->agent, tid), heatmap->table);
}

static double bin_start(const struct profile *profile, unsigned bin)
{
    return ((double)profile->bins.from_ns + (double)bin * (double)profile->bins.width_ns) / 1e9;
}

static void put_bin(struct heatmap *heatmap, double seconds, double value)
{
    TABLE_PUT(heatmap->table, {{"time"}, cell_real(CELL_REAL, seconds, true)});
    put_value(heatmap, value);
}

static void fill_time(struct heatmap *heatmap, const struct profile *profile,
                      const struct rows *rows)
{
    heatmap->column_title = "seconds";
    heatmap->labels_starts = true;
    for (unsigned bin = 0; bin < profile->bins.count; bin++)
        g_ptr_array_add(heatmap->column_labels, g_strdup_printf("%g", bin_start(profile, bin)));
    allocate_values(heatmap, 0);
    for (uint32_t i = 0; i < profile->cells.count; i++) {
        uint64_t key = profile->cells.keys[i];
        *heatmap_cell(heatmap, numbering_find(&rows->tids, key >> 32), (uint32_t)key) =
            (double)*(uint64_t *)numbering_value(&profile->cells, i);
    }

    put_tid(heatmap, rows, NO_ID);
    put_bin(heatmap, 0, 0);
    for (uint32_t row = 0; row < rows->tids.count; row++) {
        for (unsigned bin = 0; bin < profile->bins.count; bin++) {
            put_tid(heatmap, rows, (int32_t)rows->tids.keys[row]);
            put_bin(heatmap, bin_start(profile, bin), *heatmap_cell(heatmap, row, bin));
        }
    }
}

/* With no spot, the column of all other sites. */
static void put_site(struct heatmap *heatmap, const char *label, const struct spot *spot,
                     double value)
{
    TABLE_PUT(heatmap->table, {{"site"}, cell_text(label)},
              {{"image"}, cell_text(spot ? spot_image_path(spot) : NULL)},
              {{"address"},
               cell_integer(CELL_ADDRESS, spot ? spot->address : 0, spot && spot->has_address)});
    put_value(heatmap, value);
}

static unsigned label_sites(struct heatmap *heatmap, const struct profile *profile,
                            const struct costs *sites)
{
    unsigned shown = 0;
    for (; shown < MIN(sites->rows->len, TOP_SITES) && costs_row(sites, shown)->attributed;
         shown++) {
        const struct cost *cost = costs_row(sites, shown);
        g_autofree char *place =
            wording_place(spot_image_path(&cost->spot), spot_place(&cost->spot));
        g_autofree char *address = g_strdup_printf(" at 0x%" PRIx64, cost->spot.address);
        g_ptr_array_add(heatmap->column_labels, g_strdup_printf("%c", 'A' + shown));
        table_remark(heatmap->table, REMARK_DETAIL, "%c %6s  %s%s, %s", 'A' + shown,
                     text_percent(profile_share(profile, (double)cost->attributed)).chars,
                     site_kind_name(cost->spot.kind), cost->spot.has_address ? address : "", place);
    }
    g_ptr_array_add(heatmap->column_labels, g_strdup("rest"));
    return shown;
}

static void fill_sites(struct heatmap *heatmap, const struct profile *profile,
                       const struct rows *rows)
{
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *sites = costs_group(profile, blame, GROUP_SITE);
    heatmap->column_title = "site";
    unsigned shown = label_sites(heatmap, profile, sites);
    heatmap->has_rest = shown > 0;
    allocate_values(heatmap, 0);
    for (uint32_t i = 0; i < profile->cells.count; i++) {
        uint32_t row = numbering_find(&rows->tids, profile->cells.keys[i] >> 32);
        uint32_t location = (uint32_t)profile->cells.keys[i];
        double events = (double)*(uint64_t *)numbering_value(&profile->cells, i);
        for (uint32_t k = blame->first_share[location]; k < blame->first_share[location + 1]; k++) {
            const struct share *share = blame_share(blame, k);
            *heatmap_cell(heatmap, row, MIN(sites->row_of[share->spot], shown)) +=
                events * share->fraction;
        }
    }

    put_tid(heatmap, rows, NO_ID);
    put_site(heatmap, NULL, NULL, 0);
    for (uint32_t row = 0; row < rows->tids.count; row++) {
        for (unsigned site = 0; site <= shown; site++) {
            put_tid(heatmap, rows, (int32_t)rows->tids.keys[row]);
            put_site(heatmap, heatmap->column_labels->pdata[site],
                     site < shown ? &costs_row(sites, site)->spot : NULL,
                     *heatmap_cell(heatmap, row, site));
        }
    }
}

struct heatmap *heatmap_build(const struct profile *profile, enum heatmap_kind kind)
{
    struct heatmap *heatmap = g_new0(struct heatmap, 1);
    heatmap->table = table_new();
    heatmap->row_labels = g_ptr_array_new_with_free_func(g_free);
    heatmap->column_labels = g_ptr_array_new_with_free_func(g_free);
    heatmap->marks = g_array_new(false, false, sizeof(struct heatmap_mark));
    heatmap->value_type = wording_amount_cell(profile->event, 0).type;
    heatmap->is_modelled = profile->event->source == SOURCE_MODEL;
    g_autofree char *noun = g_strconcat(heatmap->is_modelled                     ? "modelled "
                                        : profile->event->source == SOURCE_TIMER ? "CPU "
                                                                                 : "",
                                        wording_noun(profile->event), NULL);
    heatmap->noun = g_string_chunk_insert(heatmap->table->strings, noun);
    provenance_describe(profile, heatmap->table);
    AUTO(team) *team = team_find(profile);
    balance_describe_team(profile, team, heatmap->table);
    AUTO(agent_core) *agent = agent_core_find(profile);
    agent_core_describe(agent, profile, heatmap->table);
    if (kind == HEATMAP_CORE) {
        fill_cores(heatmap, profile, agent);
        return heatmap;
    }

    struct rows rows = {profile->capture, agent, members_are_ranks(profile->capture)};
    numbering_init(&rows.tids, 0);
    label_threads(heatmap, profile, team, &rows);
    if (kind == HEATMAP_TIME)
        fill_time(heatmap, profile, &rows);
    else
        fill_sites(heatmap, profile, &rows);
    if (merge_member_count(profile->capture) > 1 && rows.tids.count > MOST_MERGED_ROWS)
        fold_into_members(heatmap, &rows);
    numbering_clear(&rows.tids);

    g_autofree char *title = g_strconcat(
        heatmap->row_title, " and ",
        kind == HEATMAP_TIME ? text_duration((double)profile->bins.width_ns).chars : "site", NULL);
    heatmap->cell_title = g_string_chunk_insert(heatmap->table->strings, title);
    return heatmap;
}

double heatmap_largest(const struct heatmap *heatmap)
{
    double largest = 0;
    for (guint row = 0; row < heatmap->row_labels->len; row++)
        for (guint column = 0; column < heatmap->column_labels->len - heatmap->has_rest; column++)
            largest = fmax(largest, *heatmap_cell(heatmap, row, column));
    return largest;
}

struct cell heatmap_amount(const struct heatmap *heatmap, double value)
{
    return cell_integer(heatmap->value_type, wording_rounded(value).integer, true);
}

void heatmap_free(struct heatmap *heatmap)
{
    if (!heatmap)
        return;
    table_free(heatmap->table);
    g_ptr_array_unref(heatmap->row_labels);
    g_ptr_array_unref(heatmap->column_labels);
    g_array_unref(heatmap->marks);
    g_free(heatmap->values);
    g_free(heatmap);
}
