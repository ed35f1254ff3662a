#include "host/views/itemised.h"

#include "host/base/order.h"
#include "host/profile/siblings.h"
#include "host/profile/wording.h"
#include "host/views/report.h"
#include "host/warnings/gaps.h"
#include "host/warnings/provenance.h"

int itemised_compare_functions(const struct item *a, const struct item *b)
{
    return g_strcmp0(a->image, b->image)
               ?: g_strcmp0(a->function_file, b->function_file)
               ?: g_strcmp0(a->function, b->function);
}

int itemised_compare_places(const struct item *a, const struct item *b)
{
    return itemised_compare_functions(a, b)
               ?: ORDER(a->address, b->address)
               ?: g_strcmp0(a->file, b->file) ?: ORDER(a->line, b->line);
}

static int compare_items(const void *left, const void *right)
{
    return itemised_compare_places(left, right);
}

static void add_item(struct itemised *itemised, const struct cost *cost)
{
    const struct spot *spot = &cost->spot;
    struct source_place place = spot_place(spot);
    struct item item = {.image = spot_image_path(spot),
                        .function = spot_function_name(spot),
                        .file = place.file,
                        .line = place.line,
                        .address = spot->has_address ? spot->address : 0,
                        .event = itemised->event_count,
                        .raw = cost->raw.events,
                        .attributed = cost->attributed};
    if (spot->function)
        item.function_file = image_function_place(spot->image, spot->function).file;
    if (spot->function && !item.function) {
        g_autofree char *stand_in = wording_nameless(spot->function);
        item.function = g_string_chunk_insert_const(itemised->table->strings, stand_in);
    }
    if (!spot->has_address)
        item.file = item.function_file;
    g_array_append_val(itemised->items, item);
}

static bool has_remark(const struct table *table, const char *text)
{
    for (guint i = 0; i < table->remarks->len; i++)
        if (strcmp(g_array_index(table->remarks, struct remark, i).text, text) == 0)
            return true;
    return false;
}

/* Of a further event, only what the first one's remarks have not said. */
static void add_news(struct table *table, const struct profile *profile, const struct table *own)
{
    g_autofree char *heading = provenance_event_heading(profile);
    table_remark(table, REMARK_HEADING, "%s", heading);
    for (guint i = 0; i < own->remarks->len; i++) {
        const struct remark *remark = &g_array_index(own->remarks, struct remark, i);
        if (remark->kind != REMARK_HEADING && !has_remark(table, remark->text))
            table_remark(table, remark->kind, "%s: %s", profile->event->name, remark->text);
    }
}

static void add_event(struct itemised *itemised, const struct profile *profile)
{
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *costs = costs_group(profile, blame, GROUP_INSN);
    AUTO(table) *own = table_new();
    provenance_describe(profile, own);
    report_describe(&(struct code_view){profile, costs, GROUP_INSN}, blame, NULL, false, own);
    code_view_warn_of_blind_spots(profile, costs, own);
    if (itemised->table)
        add_news(itemised->table, profile, own);
    else
        itemised->table = g_steal_pointer(&own);

    for (guint row = 0; row < costs->rows->len; row++)
        if (costs_row(costs, row)->raw.events || costs_row(costs, row)->attributed)
            add_item(itemised, costs_row(costs, row));
    itemised->events[itemised->event_count++] =
        (struct itemised_event){profile->event, profile->total.events, gaps_loss(profile).samples};
}

struct itemised *itemised_build(const struct profile *profile)
{
    const struct capture *capture = profile->capture;
    struct itemised *itemised = g_new0(struct itemised, 1);
    itemised->command = *capture->run->subject ? capture->run->subject : capture->imported_from;
    itemised->items = g_array_new(false, false, sizeof(struct item));
    add_event(itemised, profile);
    for (unsigned event = 0; event < capture->run->event_count; event++) {
        AUTO(profile) *other =
            siblings_include(profile, event) ? siblings_load(profile, event) : NULL;
        if (other)
            add_event(itemised, other);
    }
    itemised->is_complete = capture_is_complete(capture);
    g_array_sort(itemised->items, compare_items);
    return itemised;
}

void itemised_free(struct itemised *itemised)
{
    if (!itemised)
        return;
    table_free(itemised->table);
    g_array_unref(itemised->items);
    g_free(itemised);
}
