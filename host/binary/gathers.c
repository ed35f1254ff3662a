/* Decoding everything would take seconds. Every gather and scatter has a telling byte pattern, so
 * only the functions in which that occurs are decoded, and the decoding decides. */
#include "host/binary/gathers.h"

#include "host/base/sorting.h"
#include "host/binary/image_private.h"
#include "host/binary/listing.h"
#include "host/binary/slices.h"

/* Three-byte VEX, and EVEX or MVEX. */
static const struct prefix {
    uint8_t first_byte;
    uint8_t length;
} prefixes[] = {{0xc4, 3}, {0x62, 4}};

enum { LONGEST_PATTERN = 6 };

/* Opcode map 0F38 with the implied prefix 66, opcodes 90-93 and A0-A3, and a SIB byte. */
static bool looks_like_gather(const uint8_t *bytes, const struct prefix *prefix)
{
    uint8_t opcode = bytes[prefix->length] & 0xfc;
    return (bytes[1] & 7) == 2 && (bytes[2] & 3) == 1 && (opcode == 0x90 || opcode == 0xa0) &&
           (bytes[prefix->length + 1] & 7) == 4;
}

static void find_suspects(struct span bytes, uint64_t address, GArray *found,
                          G_GNUC_UNUSED const void *context)
{
    for (const struct prefix *prefix = prefixes; prefix < prefixes + G_N_ELEMENTS(prefixes);
         prefix++) {
        size_t pattern_size = prefix->length + 2;
        if (bytes.size < pattern_size)
            continue;
        const uint8_t *end = bytes.data + bytes.size - pattern_size + 1;
        for (const uint8_t *at = bytes.data; (at = memchr(at, prefix->first_byte, end - at)); at++)
            if (looks_like_gather(at, prefix))
                g_array_append_val(found, (uint64_t){address + (at - bytes.data)});
    }
}

static void add_sites(GArray *sites, const struct image *image, const struct function *function)
{
    AUTO(listing) *listing = listing_read(image->binary, function);
    g_autofree guint *row_of_site = g_new(guint, listing->count);
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct insn *insn = &listing->insns[i];
        if (insn->kind != SITE_GATHER && insn->kind != SITE_SCATTER)
            continue;
        if (insn->site == i) {
            struct gather_site site = {.address = insn->address, .kind = insn->kind};
            row_of_site[i] = sites->len;
            g_array_append_val(sites, site);
        }
        g_array_index(sites, struct gather_site, row_of_site[insn->site]).instructions++;
    }
}

GArray *gathers_of_function(const struct image *image, const struct function *function)
{
    GArray *sites = g_array_new(false, false, sizeof(struct gather_site));
    add_sites(sites, image, function);
    return sites;
}

GArray *gathers_find(struct image *image)
{
    g_autoptr(GArray) suspects =
        slices_search(image->binary, &(struct slice_search){find_suspects, NULL, sizeof(uint64_t),
                                                            LONGEST_PATTERN});
    sort_by_key(suspects->data, suspects->len, sizeof(uint64_t));
    GArray *sites = g_array_new(false, false, sizeof(struct gather_site));
    const struct function *last = NULL;
    for (guint i = 0; i < suspects->len; i++) {
        const struct function *function =
            image_function_at(image, g_array_index(suspects, uint64_t, i));
        if (function != last)
            add_sites(sites, image, last = function);
    }
    return sites;
}
