/* The part of capture.h that finds a capture's images and opens them. */
#include "host/capture/capture.h"

struct capture_image *capture_image(const struct capture *capture, uint32_t number)
{
    uint32_t index = numbering_find(&capture->images, number);
    if (index == NUMBERING_NONE)
        return NULL;
    const struct capture_image *image = numbering_value(&capture->images, index);
    return numbering_value(&capture->images, image->first_alike);
}

struct capture_image *capture_claim_image(struct capture *capture, uint32_t number)
{
    uint32_t index = numbering_find(&capture->images, number);
    g_assert(index != NUMBERING_NONE);
    struct capture_image *image = numbering_value(&capture->images, index);
    image->first_alike = index;
    image->tried = true;
    return image;
}

/* Programs shrink to a third or so. The spare room is for those with large arrays of zeroes. */
enum { UNPACKING_RATIO = 64, SPARE_ROOM = 256 << 20 };

static uint64_t room_earned_by(const struct embedded_file *file)
{
    uint64_t size = 0;
    for (guint i = 0; file->chunks && i < file->chunks->len; i++)
        size += cursor_left(&g_array_index(file->chunks, struct embedded_chunk, i).packed);
    return size * UNPACKING_RATIO;
}

static bool take_room(struct capture *capture, struct capture_image *image, uint64_t size,
                      uint64_t *earned)
{
    uint64_t own = MIN(size, *earned);
    if (size - own > SPARE_ROOM - capture->spare_used) {
        image->problem = "it unpacks to over 64 times its stored size and 256 MiB more, the limit";
        return false;
    }
    *earned -= own;
    capture->spare_used += size - own;
    return true;
}

struct image *capture_open_image(struct capture *capture, struct capture_image *image)
{
    if (image->tried || image->path[0] == '[')
        return image->opened;
    image->tried = true;

    uint64_t size = 0, earned = 0;
    for (int part = 0; part < IMAGE_PART_COUNT; part++) {
        size += image->parts[part].size;
        earned += room_earned_by(&image->parts[part]);
    }
    if (!take_room(capture, image, size, &earned))
        return NULL;

    struct lazy_bytes *parts[IMAGE_PART_COUNT];
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        parts[part] = embedded_open(capture, &image->parts[part]);
    g_autoptr(GError) error = NULL;
    if (!parts[IMAGE_BINARY])
        image->problem = capture_is_whole(capture)
                             ? "it was unreadable, or had changed, when it was sampled"
                         : capture->is_growing ? "it has not arrived yet"
                                               : "the capture does not hold all of it";
    else if (!(image->opened = image_open_lazy(parts, &error)))
        image->problem = run_keep(capture->run, error->message);
    else if (!take_room(capture, image, image_inflated_size(image->opened), &earned))
        g_clear_pointer(&image->opened, image_free);
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        lazy_bytes_free(parts[part]);
    return image->opened;
}
