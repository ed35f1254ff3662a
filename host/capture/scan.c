/* One thread visits the blocks in order, which keeps the visitor's tables in one cache. The others
 * decode batches of blocks ahead of it, and so does it when it would have to wait. */
#include "host/base/parallel.h"
#include "host/capture/merge.h"

enum {
    BATCH_SAMPLES = 1 << 14, /* worth handing over, and small enough to stay in a cache */
    WORKER_LIMIT = 3,        /* more would only wait for the visitor */
    SLOTS = WORKER_LIMIT + 1,
};

struct slot {
    struct block *block;
    GSList *invalid;    /* payloads */
    const uint8_t *end; /* of the last payload */
    bool is_ready;
};

struct scan {
    struct capture *capture;
    void (*visit)(const struct block *, void *);
    void *context;
    GPtrArray *payloads;     /* struct cursor */
    GArray *starts;          /* guint: each batch's first payload, and one past the last */
    const uint8_t *released; /* by the visitor, since no thread reads behind it */

    GMutex lock;
    GCond changed;
    guint batch_count, begun, visited;
    struct slot slots[SLOTS];
};

static void plan_batches(struct scan *scan, guint first_block, uint32_t event)
{
    uint32_t samples = BATCH_SAMPLES;
    for (guint i = first_block; i < scan->capture->blocks->len; i++) {
        struct stored_block *stored = &g_array_index(scan->capture->blocks, struct stored_block, i);
        if (stored->event != event || stored->payload.failed)
            continue;
        if (samples + stored->count > BATCH_SAMPLES || !scan->starts->len) {
            g_array_append_val(scan->starts, scan->payloads->len);
            samples = 0;
        }
        samples += stored->count;
        g_ptr_array_add(scan->payloads, &stored->payload);
    }
    scan->batch_count = scan->starts->len;
    g_array_append_val(scan->starts, scan->payloads->len);
}

static void decode(struct scan *scan, guint batch)
{
    struct slot *slot = &scan->slots[batch % SLOTS];
    const guint *starts = &g_array_index(scan->starts, guint, batch);
    struct cursor **payloads = (struct cursor **)scan->payloads->pdata;
    slot->block = slot->block ?: g_new(struct block, 1);
    block_empty(slot->block);
    for (guint i = starts[0]; i < starts[1]; i++)
        if (!block_append(*payloads[i], slot->block))
            slot->invalid = g_slist_prepend(slot->invalid, payloads[i]);
    slot->end = payloads[starts[1] - 1]->end;
}

static void visit_slot(struct scan *scan, struct slot *slot)
{
    const uint8_t *start = g_bytes_get_data(scan->capture->bytes, NULL);
    for (GSList *link = slot->invalid; link; link = link->next) {
        struct cursor *payload = link->data;
        frames_note_damage(&scan->capture->damage, payload->at - start, cursor_left(payload),
                           FRAME_SAMPLES);
        cursor_fail(payload); /* so that it is counted once */
    }
    g_clear_slist(&slot->invalid, NULL);
    capture_release(scan->capture, scan->released ?: start, slot->end);
    scan->released = slot->end;
    if (slot->block->head.count)
        scan->visit(slot->block, scan->context);
}

static void work(size_t worker, void *context)
{
    struct scan *scan = context;
    bool is_visitor = worker == 0;
    g_mutex_lock(&scan->lock);
    while ((is_visitor ? scan->visited : scan->begun) < scan->batch_count) {
        struct slot *next = &scan->slots[scan->visited % SLOTS];
        if (is_visitor && next->is_ready) {
            g_mutex_unlock(&scan->lock);
            visit_slot(scan, next);
            g_mutex_lock(&scan->lock);
            next->is_ready = false;
            scan->visited++;
            g_cond_broadcast(&scan->changed);
        } else if (scan->begun < MIN(scan->visited + SLOTS, scan->batch_count)) {
            guint batch = scan->begun++;
            g_mutex_unlock(&scan->lock);
            decode(scan, batch);
            g_mutex_lock(&scan->lock);
            scan->slots[batch % SLOTS].is_ready = true;
            g_cond_broadcast(&scan->changed);
        } else {
            g_cond_wait(&scan->changed, &scan->lock);
        }
    }
    g_mutex_unlock(&scan->lock);
}

void capture_scan_from(struct capture *capture, guint first_block, uint32_t event,
                       void (*visit)(const struct block *, void *), void *context)
{
    g_autoptr(GPtrArray) payloads = g_ptr_array_new();
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    struct scan scan = {capture, visit, context, payloads, starts};
    g_mutex_init(&scan.lock);
    g_cond_init(&scan.changed);
    plan_batches(&scan, first_block, event);
    parallel_for(MIN(scan.batch_count, WORKER_LIMIT), work, &scan);
    for (int i = 0; i < SLOTS; i++)
        g_free(scan.slots[i].block);
    g_cond_clear(&scan.changed);
    g_mutex_clear(&scan.lock);
}

void capture_scan(struct capture *capture, uint32_t event,
                  void (*visit)(const struct block *, void *), void *context)
{
    if (!capture->merge)
        capture_scan_from(capture, 0, event, visit, context);
    for (unsigned member = 0; capture->merge && member < merge_member_count(capture); member++)
        merge_scan(capture, member, event, visit, context);
}
