#include "mic_agent/pack.h"

#include "mic_agent/counters.h"
#include "mic_agent/followed.h"
#include "mic_agent/link.h"
#include "mic_agent/packing.h"
#include "mic_agent/runtime.h"
#include "mic_agent/varint.h"

enum {
    BACKLOG_LIMIT = 16 << 20,
    MESSAGE_SIZE = 64 << 10,
    PACKED_SAMPLE_LIMIT = PACKING_SAMPLE_SIZE + 5 + 6 * VARINT_LIMIT, /* with every operation */
    ORDERED_TICKS = 1 << 12,
};

/* For each remainder, the latest tick that holds a mapping, fork or exec. */
static uint64_t ordered_ticks[ORDERED_TICKS];
static uint64_t
    latest_ordered_tick; /* spares later samples the table, which is seldom in a cache */

static uint64_t addresses[PACKING_SLOTS];
static uint64_t last_address;
static uint16_t last_slot;

/* Where an address was last put. Code within 64 KiB never shares an entry. */
static uint16_t slot_hints[UINT16_MAX + 1];

struct packer {
    uint8_t *out;
    uint64_t thread, time, tick, period;
};

void pack_keep_order_at(uint64_t time)
{
    uint64_t tick = time / PACKING_TICK_NS;
    if (ordered_ticks[tick % ORDERED_TICKS] < tick)
        ordered_ticks[tick % ORDERED_TICKS] = tick;
    if (latest_ordered_tick < tick)
        latest_ordered_tick = tick;
}

/* A later tick in the table may have displaced this one, so that counts too. */
static bool keeps_order_at(uint64_t tick)
{
    return tick <= latest_ordered_tick && ordered_ticks[tick % ORDERED_TICKS] >= tick;
}

static void put_operation(struct packer *packer, enum packing_operation operation, uint64_t operand)
{
    *packer->out++ = operation;
    packer->out = varint_put(packer->out, operand);
}

static uint16_t *hint_of(uint64_t address)
{
    return &slot_hints[(uint16_t)(address ^ address >> 16 ^ address >> 32)];
}

static uint32_t put_address(struct packer *packer, uint64_t address)
{
    uint16_t *slot = hint_of(address);
    if (addresses[*slot] != address) {
        put_operation(packer, PACKING_ADDRESS, varint_fold(address - last_address));
        *slot = last_slot = (last_slot + 1) % PACKING_SLOTS;
        addresses[*slot] = last_address = address;
    }
    return *slot;
}

static uint32_t put_time(struct packer *packer, uint64_t time)
{
    uint64_t tick = time / PACKING_TICK_NS;
    uint64_t step = tick - packer->tick;
    packer->tick = tick;
    if (step > PACKING_STEP_MASK || keeps_order_at(tick)) {
        put_operation(packer, PACKING_TIME, varint_fold(time - packer->time));
        packer->time = time;
        return 0;
    }
    if (step)
        packer->time = tick * PACKING_TICK_NS;
    return (uint32_t)step;
}

static bool is_of_guest(uint64_t header)
{
    return (record_misc(header) & PERF_RECORD_MISC_CPUMODE_MASK) > PERF_RECORD_MISC_USER;
}

static uint8_t *put_word(uint8_t *out, uint32_t event, uint32_t step, uint32_t slot)
{
    uint32_t word =
        event << PACKING_EVENT_SHIFT | step << PACKING_STEP_SHIFT | slot << PACKING_SLOT_SHIFT;
    __builtin_memcpy(out, &word, sizeof word);
    return out + PACKING_SAMPLE_SIZE;
}

static void put_sample(struct packer *packer, struct ring *ring, uint64_t header,
                       uint64_t sample_type)
{
    uint64_t address = ring_word(ring, ring->tail + SAMPLE_ADDRESS);
    if (is_of_guest(header))
        address = UINT64_MAX; /* a guest's address means nothing in this process */

    uint64_t thread = ring_word(ring, ring->tail + SAMPLE_THREAD);
    if (thread != packer->thread) {
        put_operation(packer, PACKING_THREAD, (uint32_t)thread);
        packer->out = varint_put(packer->out, thread >> 32);
        packer->thread = thread;
    }

    uint32_t event = 0;
    if (sample_type & PERF_SAMPLE_ID)
        event = counters_event_of(ring_word(ring, ring->tail + SAMPLE_REST));
    if (sample_type & PERF_SAMPLE_CPU) {
        int cpu =
            (int)ring_word(ring, ring->tail + SAMPLE_REST + (sample_type & PERF_SAMPLE_ID ? 8 : 0));
        if (cpu != ring->cpu)
            put_operation(packer, PACKING_CPU, cpu);
        ring->cpu = cpu;
    }
    if (sample_type & PERF_SAMPLE_PERIOD) {
        uint64_t period = ring_word(ring, ring->tail + record_size(header) - 8);
        if (period != packer->period)
            put_operation(packer, PACKING_PERIOD, period);
        packer->period = period;
    }

    uint32_t step = put_time(packer, ring_word(ring, ring->tail + SAMPLE_TIME));
    uint32_t slot = put_address(packer, address);
    packer->out = put_word(packer->out, event, step, slot);
}

/* Most samples are like the one before and need no operation. With no field past the time, these
 * take half as long here. Not inlined, so that all stays in registers. */
__attribute__((noinline)) static size_t put_alike(struct packer *packer, const uint64_t *words,
                                                  size_t limit, uint64_t header)
{
    uint8_t *out = packer->out;
    uint64_t last_tick = packer->tick, thread = packer->thread;
    const uint64_t *sample = words, *end = words + limit * (SAMPLE_REST / 8);
    for (; sample < end && *sample == header; sample += SAMPLE_REST / 8) {
        uint64_t address = sample[SAMPLE_ADDRESS / 8];
        uint64_t tick = sample[SAMPLE_TIME / 8] / PACKING_TICK_NS;
        uint16_t slot = *hint_of(address);
        if (sample[SAMPLE_THREAD / 8] != thread || tick - last_tick > PACKING_STEP_MASK ||
            addresses[slot] != address)
            break;
        out = put_word(out, 0, tick - last_tick, slot);
        last_tick = tick;
    }
    if (last_tick != packer->tick)
        packer->time = last_tick * PACKING_TICK_NS;
    packer->tick = last_tick;
    packer->out = out;
    return (sample - words) * 8;
}

/* Goes on from a sample that has just been put, up to the end of the ring's memory. */
static void put_followers(struct packer *packer, struct ring *ring, uint64_t header,
                          const uint8_t *out_end)
{
    if (record_size(header) != SAMPLE_REST || is_of_guest(header) ||
        packer->tick <= latest_ordered_tick || packer->out >= out_end)
        return;
    uint64_t offset = ring->tail & ring->mask;
    uint64_t bytes = least(ring->horizon - ring->tail, ring->mask + 1 - offset);
    size_t limit = least(bytes / SAMPLE_REST, (out_end - packer->out) / PACKING_SAMPLE_SIZE);
    ring->tail += put_alike(packer, (const uint64_t *)(ring->data + offset), limit, header);
}

static bool is_wanted_sample(const struct ring *ring, uint64_t header, bool filters)
{
    return record_type(header) == PERF_RECORD_SAMPLE &&
           (!filters || followed_has((int32_t)ring_word(ring, ring->tail + SAMPLE_THREAD)));
}

static void send_message(struct ring *ring, uint64_t sample_type)
{
    struct wire_number cpu = {ring->cpu};
    uint8_t *start = link_begin(MESSAGE_SIZE + PACKED_SAMPLE_LIMIT);
    memcpy(start, &cpu, sizeof cpu);

    struct packer packer = {.out = start + sizeof cpu};
    struct ring view = *ring; /* a copy that no byte written can alias, so it stays in registers */
    bool filters = followed_filters();
    while (view.tail < view.horizon && packer.out < start + MESSAGE_SIZE) {
        uint64_t header = ring_word(&view, view.tail);
        bool is_wanted = is_wanted_sample(&view, header, filters);
        if (is_wanted)
            put_sample(&packer, &view, header, sample_type);
        view.tail += record_size(header);
        if (is_wanted)
            put_followers(&packer, &view, header, start + MESSAGE_SIZE);
    }
    *ring = view;
    if (packer.out > start + sizeof cpu)
        link_end(WIRE_SAMPLES, packer.out - start);
}

static void drop_samples(struct ring *ring)
{
    struct wire_loss loss = {.cpu = ring->cpu, .throttled_event = WIRE_NONE};
    while (ring->tail < ring->horizon) {
        uint64_t header = ring_word(ring, ring->tail);
        loss.records += is_wanted_sample(ring, header, followed_filters());
        ring->tail += record_size(header);
    }
    if (loss.records)
        LINK_SEND(WIRE_LOSS, &loss);
}

void pack_samples(struct ring *ring, uint64_t sample_type)
{
    while (ring->tail < ring->horizon && link_backlog() < BACKLOG_LIMIT)
        send_message(ring, sample_type);
    drop_samples(ring);
}
