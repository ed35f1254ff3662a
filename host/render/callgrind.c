#include "host/render/callgrind.h"

#include <inttypes.h>

#include "host/base/text.h"
#include "host/warnings/provenance.h"

#define UNKNOWN "???" /* as Valgrind has it */
#define RAW_SUFFIX "_raw"

struct body {
    FILE *out;
    GHashTable *images, *files; /* the number of each name that has been written */
    unsigned function_count;
    const char *file;
};

static void write_line(FILE *out, const char *start, const char *text)
{
    g_autofree char *printable = text_printable(text);
    fprintf(out, "%s%s\n", start, printable);
}

/* Readers end a name at anything but a letter, a digit or an underscore. */
static char *short_name(const char *event, GHashTable *taken)
{
    g_autofree char *base = g_strconcat(g_ascii_isalpha(*event) ? "" : "E", event, NULL);
    g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    for (unsigned number = 1;; number++) {
        g_autofree char *name =
            number == 1 ? g_strdup(base) : g_strdup_printf("%s_%u", base, number);
        g_autofree char *raw_name = g_strconcat(name, RAW_SUFFIX, NULL);
        if (g_hash_table_contains(taken, name) || g_hash_table_contains(taken, raw_name))
            continue;
        g_hash_table_add(taken, g_strdup(name));
        g_hash_table_add(taken, g_steal_pointer(&raw_name));
        return g_steal_pointer(&name);
    }
}

/* KCachegrind shows no `desc` line of ours, so a long name says what the figures are and lack. */
static void write_long_names(const struct itemised *itemised, const struct itemised_event *own,
                             const char *name, FILE *out)
{
    const struct run_event *event = own->event;
    g_autofree char *printable = text_printable(event->name);
    g_autoptr(GString) nature = g_string_new(provenance_source_phrase(event->source));
    if (event->source == SOURCE_TIMER)
        g_string_append(nature, ", ns");
    if (own->lost_samples)
        g_string_append_printf(nature, "; %s sample%s lost", text_count(own->lost_samples).chars,
                               text_plural(own->lost_samples));
    if (!itemised->is_complete)
        g_string_append(nature, "; incomplete");
    fprintf(out, "event: %s : %s, attributed (%s)\n", name, printable, nature->str);
    fprintf(out, "event: %s" RAW_SUFFIX " : %s, raw (%s)\n", name, printable, nature->str);
}

static void write_header(const struct itemised *itemised, FILE *out)
{
    static const char *const starts[REMARK_WARNING + 1] = {[REMARK_HEADING] = "desc: Recording: ",
                                                           [REMARK_FINDING] = "desc: Finding: ",
                                                           [REMARK_WARNING] = "desc: Warning: "};
    fputs("# callgrind format\nversion: 1\ncreator: micprof " MICPROF_VERSION "\n", out);
    write_line(out, "cmd: ", itemised->command ?: UNKNOWN);
    for (enum remark_kind kind = 0; kind < G_N_ELEMENTS(starts); kind++)
        for (struct remarks each = {itemised->table, kind}; starts[kind] && remarks_next(&each);)
            write_line(out, starts[kind], each.text);
    fputs("positions: instr line\n", out);

    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < itemised->event_count; i++) {
        g_autofree char *name = short_name(itemised->events[i].event->name, taken);
        write_long_names(itemised, &itemised->events[i], name, out);
        g_string_append_printf(names, " %s %s" RAW_SUFFIX, name, name);
    }
    fprintf(out, "events:%s\n", names->str); /* callgrind_annotate ends the header here */
}

static void write_totals(const struct itemised *itemised, const char *key, FILE *out)
{
    fputs(key, out);
    for (unsigned i = 0; i < itemised->event_count; i++)
        fprintf(out, " %" PRIu64 " %" PRIu64, itemised->events[i].total, itemised->events[i].total);
    fputc('\n', out);
}

/* Every name follows a number, so that one which begins with "(1)" is not taken for a number. A
 * blank one would turn the definition into a reference. */
static void define_name(FILE *out, const char *key, unsigned number, const char *name)
{
    fprintf(out, "%s=(%u)", key, number);
    write_line(out, " ", name && name[strspn(name, " ")] ? name : UNKNOWN);
}

static void write_name(FILE *out, const char *key, GHashTable *numbers, const char *name)
{
    name = name ?: UNKNOWN;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number) {
        fprintf(out, "%s=(%u)\n", key, number);
        return;
    }
    number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
    define_name(out, key, number, name);
}

/* KCachegrind ties a function's number to its object and file, so namesakes do not share one. */
static void begin_function(struct body *body, const struct item *item)
{
    fputc('\n', body->out);
    write_name(body->out, "ob", body->images, item->image);
    write_name(body->out, "fl", body->files, body->file = item->function_file);
    define_name(body->out, "fn", ++body->function_count,
                item->function ?: text_base_name(item->image));
}

/* Returns the first item of the next place. */
static const struct item *write_place(struct body *body, const struct itemised *itemised,
                                      const struct item *first, const struct item *end)
{
    uint64_t attributed[WIRE_EVENT_LIMIT] = {0}, raw[WIRE_EVENT_LIMIT] = {0};
    const struct item *item = first;
    for (; item < end && itemised_compare_places(item, first) == 0; item++) {
        attributed[item->event] += item->attributed;
        raw[item->event] += item->raw;
    }
    if (g_strcmp0(body->file, first->file) != 0)
        write_name(body->out, g_strcmp0(first->file, first->function_file) ? "fi" : "fe",
                   body->files, body->file = first->file);
    fprintf(body->out, "0x%" PRIx64 " %u", first->address, first->line);
    for (unsigned i = 0; i < itemised->event_count; i++)
        fprintf(body->out, " %" PRIu64 " %" PRIu64, attributed[i], raw[i]);
    fputc('\n', body->out);
    return item;
}

void render_callgrind(const struct itemised *itemised, FILE *out)
{
    write_header(itemised, out);
    write_totals(itemised, "summary:", out);
    g_autoptr(GHashTable) images = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    struct body body = {out, images, files};
    const struct item *items = (const struct item *)itemised->items->data;
    for (guint at = 0, count = itemised->items->len; at < count;) {
        if (!at || itemised_compare_functions(&items[at - 1], &items[at]) != 0)
            begin_function(&body, &items[at]);
        at = write_place(&body, itemised, items + at, items + count) - items;
    }
    write_totals(itemised, "\ntotals:", out);
}
