#include "host/profile/crowding.h"

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/capture/merge.h"

bool crowding_check(const struct profile *profile, GError **error)
{
    uint64_t bytes = 0;
    for (unsigned member = 0; member < merge_member_count(profile->capture); member++) {
        const struct capture *own = merge_member(profile->capture, member);
        if (own->kind != CAPTURE_OWN)
            return true; /* the importers have limits of their own */
        bytes += g_bytes_get_size(own->bytes);
    }
    const struct {
        const char *noun;
        uint64_t count, limit;
    } kinds[] = {
        {"pairs of a thread and a CPU", profile->seats.count, (1 << 16) + bytes / 4},
        {"pairs of a thread and an address or a time",
         MAX(profile->cells.count, profile->main_cells.count), (1 << 22) + bytes * 16},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].count > kinds[i].limit)
            return error_fail(error, "the samples have over %s %s, the limit for a capture of %s",
                              text_count(kinds[i].limit).chars, kinds[i].noun,
                              text_size((double)bytes).chars);
    return true;
}
