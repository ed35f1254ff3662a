#include "host/gathers/gather_evidence.h"

#include <math.h>

#include "host/balance/site_balance.h"
#include "host/base/order.h"

/* Takes the sites from `first` on that lie in its function, and returns the one after them. */
static guint add_function(GArray *all, struct image *image, const char *path, const GArray *sites,
                          guint first)
{
    const struct gather_site *site = &g_array_index(sites, struct gather_site, first);
    const struct code *code = code_of(image, image_function_at(image, site->address));
    AUTO(lane_flow) *flow = lane_flow_new(image, code);
    AUTO(gather_loops) *loops = gather_loops_find(code);
    guint next = first;
    for (; next < sites->len && site->address < code->function->end; next++, site++) {
        int64_t index = code_find(code, site->address);
        if (index < 0) /* data among the code, which decoding in full cuts differently */
            continue;
        struct indices indices = indices_of_site(image, code, flow, index);
        struct gather_evidence evidence = {
            .image = image,
            .path = path,
            .cost.spot = spot_at_insn((struct spot){.image = image}, code, index),
            .site = *site,
            .loop = gather_loops_around(loops, index),
            .lanes = indices.lanes,
            .element_size = indices.element_size,
            .figures = lane_figures_of_code(&indices),
            .imbalance = NAN};
        g_array_append_val(all, evidence);
    }
    return next;
}

static void add_sites(GArray *all, struct image *image, const char *path, const GArray *sites)
{
    for (guint next = 0; next < sites->len;)
        next = add_function(all, image, path, sites, next);
}

void gather_evidence_add_image(GArray *all, struct image *image, const char *path)
{
    g_autoptr(GArray) sites = gathers_find(image);
    add_sites(all, image, path, sites);
}

static bool is_indexed(const struct spot *spot)
{
    return spot->code && (spot->kind == SITE_GATHER || spot->kind == SITE_SCATTER);
}

static int compare_loops(const struct gather_evidence *a, const struct gather_evidence *b)
{
    return ORDER((uintptr_t)a->image, (uintptr_t)b->image)
               ?: ORDER(a->loop.head ?: a->site.address, b->loop.head ?: b->site.address);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct gather_evidence *a = left, *b = right;
    return compare_loops(a, b) ?: ORDER(a->figures.lowest, b->figures.lowest);
}

/* Sites whose addresses overlap are taken to share an array. */
static void add_loop_reaches(GArray *all)
{
    g_array_sort(all, compare_ranges);
    struct gather_evidence *sites = (struct gather_evidence *)all->data;
    for (guint first = 0, end = 0; first < all->len; first = end) {
        double sum = 0, of_array = 0;
        for (uint64_t highest = 0; end < all->len && !compare_loops(&sites[first], &sites[end]);
             end++) {
            const struct lane_figures *figures = &sites[end].figures;
            if (figures->lowest > highest) {
                sum += of_array;
                of_array = 0;
            }
            of_array = fmax(of_array, figures->reach);
            highest = MAX(highest, figures->highest);
        }
        for (guint i = first; i < end; i++)
            sites[i].loop_reach = sum + of_array;
    }
}

static int compare_costs(const void *left, const void *right)
{
    const struct gather_evidence *a = left, *b = right;
    return ORDER(b->cost.attributed, a->cost.attributed)
               ?: ORDER(b->figures.vectors, a->figures.vectors)
               ?: strcmp(a->path, b->path) ?: ORDER(a->site.address, b->site.address);
}

/* Leaves them dearest first. */
static void add_run(GArray *all, const struct profile *profile, const struct blame *blame,
                    const struct costs *sites, const struct lane_records *records)
{
    g_autofree double *imbalances = site_balance_find(profile, blame, sites);
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    for (guint row = 0; row < sites->rows->len; row++) {
        const struct spot *spot = &costs_row(sites, row)->spot;
        if (is_indexed(spot))
            g_hash_table_insert(rows, (void *)spot_insn(spot), GUINT_TO_POINTER(row));
    }
    for (guint i = 0; i < all->len; i++) {
        struct gather_evidence *evidence = &g_array_index(all, struct gather_evidence, i);
        void *row;
        if (g_hash_table_lookup_extended(rows, spot_insn(&evidence->cost.spot), NULL, &row)) {
            evidence->cost = *costs_row(sites, GPOINTER_TO_UINT(row));
            evidence->imbalance = imbalances[GPOINTER_TO_UINT(row)];
        }
        struct lane_figures seen = lane_records_find(records, spot_insn(&evidence->cost.spot));
        if (lane_figures_are_firm(&seen) || !evidence->figures.origin)
            evidence->figures = seen;
    }
    add_loop_reaches(all);
    g_array_sort(all, compare_costs);
}

GArray *gather_evidence_of_profile(const struct profile *profile, const struct blame *blame,
                                   const struct costs *sites)
{
    GArray *all = g_array_new(false, false, sizeof(struct gather_evidence));
    AUTO(lane_records) *records = lane_records_read(profile);
    g_autoptr(GPtrArray) files =
        g_ptr_array_copy((GPtrArray *)lane_records_files(records), NULL, NULL);
    for (guint row = 0; row < sites->rows->len; row++)
        if (costs_row(sites, row)->spot.image)
            g_ptr_array_add(files, (void *)costs_row(sites, row)->spot.file);
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < files->len; i++) {
        const struct capture_image *file = files->pdata[i];
        guint next = all->len;
        if (g_hash_table_add(added, file->opened))
            gather_evidence_add_image(all, file->opened, file->path);
        for (; next < all->len; next++)
            g_array_index(all, struct gather_evidence, next).cost.spot.file = file;
    }
    add_run(all, profile, blame, sites, records);
    return all;
}

GArray *gather_evidence_of_top_sites(const struct profile *profile, const struct blame *blame,
                                     const struct costs *sites, unsigned most)
{
    GArray *top = g_array_new(false, false, sizeof(struct gather_evidence));
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (guint row = 0, found = 0; row < sites->rows->len && found < most; row++) {
        const struct spot *spot = &costs_row(sites, row)->spot;
        if (!is_indexed(spot))
            continue;
        found++;
        if (g_hash_table_add(functions, (void *)spot->function)) {
            g_autoptr(GArray) own = gathers_of_function(spot->image, spot->function);
            add_sites(top, spot->image, spot->file->path, own);
        }
    }
    if (top->len) {
        AUTO(lane_records) *records = lane_records_read(profile);
        add_run(top, profile, blame, sites, records);
    }
    return g_array_set_size(top, MIN(top->len, most));
}
