#include "host/analysis/heatmap.h"

#include <inttypes.h>
#include <math.h>

#include "host/analysis/balance.h"
#include "host/analysis/costs.h"
#include "host/analysis/loads.h"
#include "host/analysis/provenance.h"
#include "host/analysis/wording.h"

enum { TIME_BINS = 50, TOP_SITES = 8 };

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

static void put_cpu(struct heatmap *heatmap, const struct cpu *cpu, double value)
{
    TABLE_PUT(heatmap->table, {{"core"}, cell_integer(CELL_ID, cpu->core, true)},
              {{"thread"}, cell_integer(CELL_ID, cpu->thread, true)},
              {{"cpu"}, cell_integer(CELL_ID, cpu->number, true)});
    put_value(heatmap, value);
}

static void fill_cores(struct heatmap *heatmap, const struct profile *profile)
{
    const struct topology *topology = profile->capture->run->topology;
    heatmap->row_title = "thread";
    heatmap->column_title = "core";
    heatmap->cell_title = "hardware thread";
    for (uint32_t thread = 0; thread < topology->threads_per_core; thread++)
        g_ptr_array_add(heatmap->row_labels, g_strdup_printf("%u", thread));
    for (uint32_t core = 0; core < topology->core_count; core++)
        g_ptr_array_add(heatmap->column_labels, g_strdup_printf("%u", core));
    allocate_values(heatmap, NAN);

    put_cpu(heatmap, &(struct cpu){0}, 0);
    g_autoptr(GArray) loads = loads_by(profile, UNIT_CPU);
    for (guint i = 0; i < loads->len; i++) {
        const struct load *load = &g_array_index(loads, struct load, i);
        const struct cpu *cpu = topology_cpu(topology, load->id);
        if (cpu) {
            *heatmap_cell(heatmap, cpu->thread, cpu->core) = (double)load->all.events;
            put_cpu(heatmap, cpu, (double)load->all.events);
        } else {
            table_remark(heatmap->table, REMARK_WARNING,
                         "%s samples have no known CPU, and are not drawn.",
                         text_count(load->all.samples).chars);
        }
    }
}

/* Gives each thread a row; `rows` numbers the threads in that order. */
static void label_threads(struct heatmap *heatmap, const struct profile *profile,
                          const struct team *team, struct numbering *rows)
{
    heatmap->row_title = "thread";
    heatmap->has_row_totals = true;
    g_autoptr(GArray) loads = loads_by(profile, UNIT_THREAD);
    g_array_append_vals(loads, team->unsampled->data, team->unsampled->len);
    g_array_sort(loads, loads_compare);
    for (guint i = 0; i < loads->len; i++) {
        int32_t tid = (int32_t)g_array_index(loads, struct load, i).id;
        numbering_add(rows, (uint32_t)tid);
        g_ptr_array_add(heatmap->row_labels, tid == NO_ID      ? g_strdup("-")
                                             : tid == IDLE_TID ? g_strdup(IDLE_NAME)
                                                               : g_strdup_printf("%d", tid));
    }
}

static void put_tid(struct heatmap *heatmap, uint64_t key)
{
    TABLE_PUT(heatmap->table, {{"tid"}, cell_integer(CELL_ID, key, (int32_t)key != NO_ID)});
}

static double bin_start(const struct profile *profile, unsigned bin)
{
    return ((double)profile->from_ns + (double)bin * (double)profile->bin_ns) / 1e9;
}

static void put_bin(struct heatmap *heatmap, uint64_t tid, double seconds, double value)
{
    put_tid(heatmap, tid);
    TABLE_PUT(heatmap->table, {{"time"}, cell_real(CELL_REAL, seconds, true)});
    put_value(heatmap, value);
}

static void fill_time(struct heatmap *heatmap, const struct profile *profile,
                      const struct numbering *rows)
{
    g_autofree char *title =
        g_strdup_printf("thread and %s", text_duration((double)profile->bin_ns).chars);
    heatmap->cell_title = g_string_chunk_insert(heatmap->table->strings, title);
    heatmap->column_title = "seconds";
    for (unsigned bin = 0; bin < profile->bin_count; bin++)
        g_ptr_array_add(heatmap->column_labels, g_strdup_printf("%g", bin_start(profile, bin)));
    allocate_values(heatmap, 0);
    for (uint32_t i = 0; i < profile->cells.count; i++) {
        uint64_t key = profile->cells.keys[i];
        *heatmap_cell(heatmap, numbering_find(rows, key >> 32), (uint32_t)key) =
            (double)*(uint64_t *)numbering_value(&profile->cells, i);
    }

    put_bin(heatmap, 0, 0, 0);
    for (uint32_t row = 0; row < rows->count; row++)
        for (unsigned bin = 0; bin < profile->bin_count; bin++)
            put_bin(heatmap, rows->keys[row], bin_start(profile, bin),
                    *heatmap_cell(heatmap, row, bin));
}

/* With no spot, the column of all other sites. */
static void put_site(struct heatmap *heatmap, uint64_t tid, const char *label,
                     const struct spot *spot, double value)
{
    put_tid(heatmap, tid);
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
                     text_percent((double)cost->attributed / (double)profile->total.events).chars,
                     site_kind_name(cost->spot.kind), cost->spot.has_address ? address : "", place);
    }
    g_ptr_array_add(heatmap->column_labels, g_strdup("rest"));
    return shown;
}

static void fill_sites(struct heatmap *heatmap, const struct profile *profile,
                       const struct numbering *rows)
{
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *sites = costs_group(profile, blame, GROUP_SITE);
    heatmap->column_title = "site";
    heatmap->cell_title = "thread and site";
    unsigned shown = label_sites(heatmap, profile, sites);
    heatmap->has_rest = shown > 0;
    allocate_values(heatmap, 0);
    for (uint32_t i = 0; i < profile->cells.count; i++) {
        uint32_t row = numbering_find(rows, profile->cells.keys[i] >> 32);
        uint32_t location = (uint32_t)profile->cells.keys[i];
        double events = (double)*(uint64_t *)numbering_value(&profile->cells, i);
        for (uint32_t k = blame->first_share[location]; k < blame->first_share[location + 1]; k++) {
            const struct share *share = blame_share(blame, k);
            *heatmap_cell(heatmap, row, MIN(sites->row_of[share->spot], shown)) +=
                events * share->fraction;
        }
    }

    put_site(heatmap, 0, NULL, NULL, 0);
    for (uint32_t row = 0; row < rows->count; row++)
        for (unsigned site = 0; site <= shown; site++)
            put_site(heatmap, rows->keys[row], heatmap->column_labels->pdata[site],
                     site < shown ? &costs_row(sites, site)->spot : NULL,
                     *heatmap_cell(heatmap, row, site));
}

struct heatmap *heatmap_build(const struct profile *profile, enum heatmap_kind kind)
{
    struct heatmap *heatmap = g_new0(struct heatmap, 1);
    heatmap->table = table_new();
    heatmap->row_labels = g_ptr_array_new_with_free_func(g_free);
    heatmap->column_labels = g_ptr_array_new_with_free_func(g_free);
    heatmap->value_type = wording_amount_cell(profile->event, 0).type;
    provenance_describe(profile, heatmap->table);
    AUTO(team) *team = team_find(profile);
    balance_describe_team(profile, team, heatmap->table);
    if (kind == HEATMAP_CORE) {
        fill_cores(heatmap, profile);
        return heatmap;
    }

    struct numbering rows;
    numbering_init(&rows, 0);
    label_threads(heatmap, profile, team, &rows);
    if (kind == HEATMAP_TIME)
        fill_time(heatmap, profile, &rows);
    else
        fill_sites(heatmap, profile, &rows);
    numbering_clear(&rows);
    return heatmap;
}

void heatmap_free(struct heatmap *heatmap)
{
    if (!heatmap)
        return;
    table_free(heatmap->table);
    g_ptr_array_unref(heatmap->row_labels);
    g_ptr_array_unref(heatmap->column_labels);
    g_free(heatmap->values);
    g_free(heatmap);
}
