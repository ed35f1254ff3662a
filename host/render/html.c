#include "host/render/html.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "host/base/bytes.h"
#include "host/render/markup.h"
#include "host/render/palette.h"
#include "host/render/render.h"

enum { SHADES = 64, COMPRESSION_LEVEL = 4 };

/* page.mk joins the files of page/ into these two. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" file "\"\n.byte 0\n.popsection");       \
    extern const char(name)[] __attribute__((visibility("hidden")))
EMBED(page_script, "page.js");
EMBED(page_style, "page.css");

/* In Base64, no name or line of source can end the element. */
static void write_packed(const char *class, const void *bytes, size_t size, FILE *out)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        g_error("out of memory");
    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    g_autofree uint8_t *packed = g_malloc(room);
    size_t packed_size = libdeflate_zlib_compress(compressor, bytes, size, packed, room);
    libdeflate_free_compressor(compressor);
    g_autofree char *text = g_base64_encode(packed, packed_size);
    fprintf(out, "<script type=\"application/octet-stream\" class=\"%s\">%s</script>\n", class,
            text);
}

static void write_tables(const struct event_overview *event, FILE *out)
{
    static const char *const names[OVERVIEW_TABLE_COUNT] = {
        [OVERVIEW_SITES] = "sites",     [OVERVIEW_NOTES] = "notes",
        [OVERVIEW_GATHERS] = "gathers", [OVERVIEW_LISTING] = "listing",
        [OVERVIEW_FLOWS] = "flows",     [OVERVIEW_SOURCE] = "source",
        [OVERVIEW_MEMBERS] = "members", [OVERVIEW_THREADS] = "threads",
        [OVERVIEW_CPUS] = "cpus",       [OVERVIEW_SEATS] = "seats"};
    const struct cube *cube = event->cube;
    g_autofree char *json = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&json, &size);
    fprintf(memory,
            "{\"cube\": {\"cells\": %u, \"bins\": %u, \"columns\": %u, \"bin_ns\": %" PRIu64
            ", \"quantum\": %.17g}",
            cube->cells->len, cube->bin_count, cube->column_count, cube->bin_ns, cube->quantum);
    for (unsigned i = 0; i < OVERVIEW_TABLE_COUNT; i++) {
        fprintf(memory, ", \"%s\": ", names[i]);
        render_json(event->tables[i], memory);
    }
    fputc('}', memory);
    fclose(memory);
    write_packed("tables", json, size, out);
}

/* The step to each index, and then all the values: like compresses best with like. */
static void write_cells(const struct cube *cube, FILE *out)
{
    const struct cube_cell *cells = (const struct cube_cell *)cube->cells->data;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (guint i = 0; i < cube->cells->len; i++)
        bytes_add_number(bytes, cells[i].index - (i ? cells[i - 1].index : 0));
    for (guint i = 0; i < cube->cells->len; i++)
        bytes_add_number(bytes, cells[i].quanta);
    write_packed("cells", bytes->data, bytes->len, out);
}

static char *digest_of(const char *text)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

/* The policy lets the browser run the page's own script, and load nothing at all. */
static void write_head(const struct overview *overview, FILE *out)
{
    g_autofree char *script = digest_of(page_script), *style = digest_of(page_style);
    g_autofree char *title = markup_escape(overview->title);
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "img-src data:; script-src 'sha256-%s'; style-src 'sha256-%s'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta name=\"generator\" content=\"micprof " MICPROF_VERSION "\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n"
            "<title>micprof: %s</title>\n<style>%s</style>\n",
            script, style, title, page_style);
}

/* What a mail program's preview shows, where no script runs. The script replaces it. */
static void write_plain_findings(const struct table *table, FILE *out)
{
    static const enum remark_kind kinds[] = {REMARK_HEADING, REMARK_WARNING, REMARK_FINDING};
    fputs("<div id=\"plain\">\n", out);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        for (struct remarks each = {table, kinds[k]}; remarks_next(&each);) {
            g_autofree char *text = markup_escape(each.text);
            fprintf(out, "<p>%s</p>\n", text);
        }
    }
    fputs("<p>The maps and the code need JavaScript, in a browser from 2023 or later.</p>\n"
          "</div>\n",
          out);
}

void render_html(const struct overview *overview, FILE *out)
{
    write_head(overview, out);
    fprintf(out, "<body data-first=\"%u\" data-shades=\"", overview->first_shown);
    for (int shade = 0; shade < SHADES; shade++)
        fprintf(out, "%s#%06x", shade ? " " : "", palette_heat((double)shade / (SHADES - 1)));
    fputs("\">\n", out);
    write_plain_findings(overview->events[overview->first_shown].tables[OVERVIEW_SITES], out);
    for (unsigned i = 0; i < overview->event_count; i++) {
        write_tables(&overview->events[i], out);
        write_cells(overview->events[i].cube, out);
    }
    fprintf(out, "<script type=\"module\">%s</script>\n", page_script);
}
