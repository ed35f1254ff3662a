#include "host/capture/scan.h"

#include "host/capture/merge.h"

static struct stored_block *block_at(const struct portion *portion, guint index)
{
    return &g_array_index(merge_member(portion->capture, portion->member)->blocks,
                          struct stored_block, index);
}

static bool holds(const struct portion *portion, const struct stored_block *stored)
{
    return stored->event == portion->event && !stored->is_invalid;
}

GArray *scan_portions(struct capture *capture, uint32_t event, guint first_block, uint32_t samples)
{
    GArray *portions = g_array_new(false, false, sizeof(struct portion));
    for (unsigned member = 0; member < merge_member_count(capture); member++) {
        struct portion portion = {capture, member, merge_member_event(capture, member, event),
                                  first_block, first_block};
        for (guint end = merge_member(capture, member)->blocks->len; portion.end_block < end;) {
            portion.first_block = portion.end_block;
            for (uint64_t held = 0; held < samples && portion.end_block < end;) {
                const struct stored_block *stored = block_at(&portion, portion.end_block++);
                held += holds(&portion, stored) ? stored->count : 0;
            }
            g_array_append_val(portions, portion);
        }
    }
    return portions;
}

void scan_read(struct portion *portion, bool wants_ticks,
               void (*visit)(const struct block *, void *), void *context)
{
    g_autofree struct block *block = g_new(struct block, 1);
    for (guint i = portion->first_block; i < portion->end_block; i++) {
        struct stored_block *stored = block_at(portion, i);
        if (!holds(portion, stored))
            continue;
        if (!block_decode(cursor_over(stored->payload, stored->size), wants_ticks, block))
            portion->invalid = g_slist_prepend(portion->invalid, stored);
        else if (block->head.count)
            visit(block, context);
    }
}

void scan_end(struct portion *portion)
{
    const struct capture *own = merge_member(portion->capture, portion->member);
    const uint8_t *start = g_bytes_get_data(own->bytes, NULL);
    for (GSList *link = portion->invalid; link; link = link->next) {
        struct stored_block *stored = link->data;
        merge_note_damage(portion->capture, portion->member, stored->payload - start, stored->size,
                          FRAME_SAMPLES);
        stored->is_invalid = true;
    }
    g_clear_slist(&portion->invalid, NULL);
    capture_release(own, block_at(portion, MAX(portion->first_block, 1) - 1)->payload,
                    block_at(portion, portion->end_block - 1)->payload);
}

void scan_all(struct capture *capture, uint32_t event, void (*visit)(const struct block *, void *),
              void *context)
{
    g_autoptr(GArray) portions = scan_portions(capture, event, 0, BLOCK_SAMPLE_LIMIT);
    for (guint i = 0; i < portions->len; i++) {
        scan_read(&g_array_index(portions, struct portion, i), true, visit, context);
        scan_end(&g_array_index(portions, struct portion, i));
    }
}
