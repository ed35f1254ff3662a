#include "host/blame/verdict.h"

struct verdict *verdict_new(uint32_t landing_count, uint32_t share_room)
{
    struct verdict *verdict = g_new(struct verdict, 1);
    *verdict = (struct verdict){
        .shares = g_array_sized_new(false, false, sizeof(struct cause_share), share_room),
        .first_share = g_new0(uint32_t, landing_count + 1),
        .doubts = g_array_new(false, false, sizeof(struct doubt))};
    return verdict;
}

void verdict_free(struct verdict *verdict)
{
    if (!verdict)
        return;
    g_array_unref(verdict->shares);
    g_array_unref(verdict->doubts);
    g_free(verdict->first_share);
    g_free(verdict);
}
