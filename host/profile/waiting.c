#include "host/profile/waiting.h"

#include "host/base/text.h"

static bool is_one_of(const struct capture_image *image, const char *const *prefixes)
{
    for (; image && *prefixes; prefixes++)
        if (g_str_has_prefix(text_base_name(image->path), *prefixes))
            return true;
    return false;
}

bool waiting_is_mpi(const struct capture_image *image)
{
    static const char *const prefixes[] = {
        "libmpi.", "libmpi_",   "libmpich", "libmpifort", "libpmi", "libopen-pal", "libopen-rte",
        "mca_",    "libfabric", "libucp.",  "libucs.",    "libuct", "libpsm",      NULL};
    return is_one_of(image, prefixes);
}

bool waiting_is_likely(const struct capture_image *image)
{
    static const char *const openmp[] = {"libgomp", "libomp", "libiomp", NULL};
    return is_one_of(image, openmp) || waiting_is_mpi(image);
}

bool waiting_in_image(struct numbering *known, const struct capture *capture, uint32_t number)
{
    uint32_t count = known->count;
    bool *is_waiting = numbering_at(known, number);
    if (known->count > count)
        *is_waiting = waiting_is_likely(capture_image(capture, number));
    return *is_waiting;
}
