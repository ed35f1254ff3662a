#include "host/capture/merge_images.h"

#include <inttypes.h>

#include "host/capture/frames.h"

/* By content or, where that is not known, by path. Free with g_free. */
static char *identity_of(const struct capture_image *image)
{
    if (image->opened)
        return g_strdup_printf("%" PRIx64, frames_content_key(image_file(image->opened)));
    if (image->parts[IMAGE_BINARY].chunks)
        return g_strdup_printf("%" PRIx64, image->parts[IMAGE_BINARY].key);
    return g_strconcat(" ", image->path, NULL);
}

/* A part is taken from the first member that has it. */
static void add_images(const GPtrArray *members, unsigned member, struct capture *capture,
                       struct numbering *numbers, GHashTable *known)
{
    const struct capture *own = members->pdata[member];
    for (uint32_t i = 0; i < own->images.count; i++) {
        struct capture_image *image = numbering_value(&own->images, i);
        char *identity = identity_of(image);
        uint32_t number =
            GPOINTER_TO_UINT(g_hash_table_lookup(known, identity)) ?: capture->images.count + 1;
        g_hash_table_insert(known, identity, GUINT_TO_POINTER(number));
        *(uint32_t *)numbering_at(numbers, member_key(member, own->images.keys[i])) = number;

        struct capture_image *merged = numbering_at(&capture->images, number);
        if (!merged->path)
            *merged = (struct capture_image){.path = image->path,
                                             .first_alike = number - 1,
                                             .tried = image->tried,
                                             .opened = g_steal_pointer(&image->opened),
                                             .problem = image->problem};
        g_clear_pointer(&image->opened, image_free);
        for (int part = 0; part < IMAGE_PART_COUNT; part++) {
            if (merged->parts[part].chunks || !image->parts[part].chunks)
                continue;
            merged->parts[part] = image->parts[part];
            g_array_ref(merged->parts[part].chunks);
        }
    }
}

/* A damaged capture's copy of an image is the last resort. */
void merge_images(const GPtrArray *members, struct capture *merged, struct numbering *numbers)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int is_damaged = 0; is_damaged <= 1; is_damaged++)
        for (unsigned member = 0; member < members->len; member++)
            if ((((const struct capture *)members->pdata[member])->damage.bytes > 0) == is_damaged)
                add_images(members, member, merged, numbers, known);
}
