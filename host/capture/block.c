#include "host/capture/block.h"

#include "host/base/numbering.h"
#include "host/base/sorting.h"
#include "host/capture/frames.h"
#include "mic_agent/varint.h"

/* Its location, its run's three numbers, an index, a tick and a weight, each at its longest. */
enum { ENCODED_SAMPLE_LIMIT = VARINT_LIMIT + (5 + 5 + 3) + 3 + 2 * VARINT_LIMIT };
G_STATIC_ASSERT((BLOCK_SAMPLE_LIMIT + 1) * ENCODED_SAMPLE_LIMIT <= FRAME_UNPACKED_LIMIT);

static uint8_t *put_locations(uint8_t *out, const struct sample *samples, uint32_t count)
{
    struct numbering seen;
    numbering_init(&seen, sizeof(uint16_t));
    g_autofree uint16_t *numbers = g_new(uint16_t, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = numbering_add(&seen, samples[i].location);

    g_autofree uint64_t *sorted = g_memdup2(seen.keys, seen.count * sizeof *sorted);
    sort_by_key(sorted, seen.count, sizeof *sorted);
    uint16_t *ranks = seen.values;
    out = varint_put(out, seen.count);
    for (uint32_t rank = 0; rank < seen.count; rank++) {
        out = varint_put(out, sorted[rank] - (rank ? sorted[rank - 1] : 0));
        ranks[numbering_find(&seen, sorted[rank])] = rank;
    }
    for (uint32_t i = 0; i < count; i++)
        out = varint_put(out, ranks[numbers[i]]);
    numbering_clear(&seen);
    return out;
}

static uint8_t *put_runs(uint8_t *out, const struct sample *samples, uint32_t count)
{
    int64_t tid = 0, cpu = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        out = varint_put(out, varint_fold(samples[first].tid - tid));
        out = varint_put(out, varint_fold(samples[first].cpu - cpu));
        tid = samples[first].tid;
        cpu = samples[first].cpu;
        while (end < count && samples[end].tid == tid && samples[end].cpu == cpu)
            end++;
        out = varint_put(out, end - first);
    }
    return out;
}

/* One weight where all are equal; otherwise 0, then each as a difference. */
static uint8_t *put_weights(uint8_t *out, const struct sample *samples, uint32_t count)
{
    uint64_t common = samples[0].weight;
    for (uint32_t i = 1; i < count && common; i++)
        common = samples[i].weight == common ? common : 0;
    out = varint_put(out, common);
    for (uint32_t i = 0; i < count && !common; i++)
        out = varint_put(out, varint_fold(samples[i].weight - (i ? samples[i - 1].weight : 0)));
    return out;
}

void block_encode(GByteArray *out, uint32_t event, const struct sample *samples, uint32_t count)
{
    g_assert(count > 0 && count <= BLOCK_SAMPLE_LIMIT);
    uint64_t first_tick = UINT64_MAX, last_tick = 0;
    for (uint32_t i = 0; i < count; i++) {
        first_tick = MIN(first_tick, samples[i].tick);
        last_tick = MAX(last_tick, samples[i].tick);
    }
    bytes_add_number(out, event);
    bytes_add_number(out, count);
    bytes_add_number(out, first_tick);
    bytes_add_number(out, last_tick - first_tick);

    g_autofree uint8_t *columns = g_malloc((count + 1) * ENCODED_SAMPLE_LIMIT);
    uint8_t *end = put_locations(columns, samples, count);
    end = put_runs(end, samples, count);
    for (uint32_t i = 0; i < count; i++)
        end =
            varint_put(end, varint_fold(samples[i].tick - (i ? samples[i - 1].tick : first_tick)));
    end = put_weights(end, samples, count);
    frames_compress(out, columns, end - columns);
}

bool block_decode_head(struct cursor *payload, struct block_head *head)
{
    const uint64_t tick_limit = UINT64_MAX / TICK_NS;
    head->event = cursor_number_below(payload, UINT32_MAX);
    head->count = cursor_number_below(payload, BLOCK_SAMPLE_LIMIT + 1);
    head->first_tick = cursor_number_below(payload, tick_limit + 1);
    head->last_tick =
        head->first_tick + cursor_number_below(payload, tick_limit + 1 - head->first_tick);
    return !payload->failed;
}

static void take_locations(struct cursor *columns, struct block *block)
{
    uint32_t samples = block->head.count, count = cursor_number_below(columns, samples + 1);
    cursor_numbers(columns, block->locations, count);
    uint64_t location = 0;
    for (uint32_t i = 0; i < count; i++)
        block->locations[i] = location += block->locations[i];
    block->location_count = count;

    uint64_t *ranks = block->ticks, largest = 0; /* ticks are read later */
    cursor_numbers(columns, ranks, samples);
    for (uint32_t i = 0; i < samples; i++) {
        block->location_indices[i] = ranks[i];
        largest = MAX(largest, ranks[i]);
    }
    if (samples && largest >= count)
        cursor_fail(columns);
}

static void take_runs(struct cursor *columns, struct block *block)
{
    uint32_t tid = 0, cpu = 0, runs = 0;
    for (uint32_t samples = block->head.count; samples && !columns->failed;) {
        tid += varint_unfold(cursor_number(columns));
        cpu += varint_unfold(cursor_number(columns));
        uint32_t count = cursor_number_below(columns, samples + 1);
        if (!count)
            cursor_fail(columns);
        block->runs[runs++] = (struct block_run){(int32_t)tid, (int32_t)cpu, count};
        samples -= count;
    }
    block->run_count = runs;
}

static void take_differences(struct cursor *columns, uint64_t value, uint64_t *out, uint32_t count)
{
    cursor_numbers(columns, out, count);
    for (uint32_t i = 0; i < count; i++)
        out[i] = value += varint_unfold(out[i]);
}

static void take_weights(struct cursor *columns, uint64_t *weights, uint32_t count)
{
    uint64_t common = cursor_number(columns);
    for (uint32_t i = 0; common && i < count; i++)
        weights[i] = common;
    if (!common)
        take_differences(columns, 0, weights, count);
}

bool block_decode(struct cursor payload, bool wants_ticks, struct block *block)
{
    if (!block_decode_head(&payload, &block->head))
        return false;
    size_t size = frames_unpacked_size(payload);
    g_autofree uint8_t *unpacked = g_malloc(size);
    if (!frames_decompress(unpacked, payload))
        return false;
    struct cursor columns = cursor_over(unpacked, size);
    take_locations(&columns, block);
    take_runs(&columns, block);
    if (wants_ticks)
        take_differences(&columns, block->head.first_tick, block->ticks, block->head.count);
    else
        cursor_skip_numbers(&columns, block->head.count);
    take_weights(&columns, block->weights, block->head.count);
    return !columns.failed;
}
