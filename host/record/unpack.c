#include "host/record/unpack.h"

#include "host/record/allowance.h"
#include "mic_agent/varint.h"

static void apply_operation(struct unpacker *unpacker, struct cursor *body,
                            struct raw_sample *sample, uint64_t *period)
{
    uint8_t operation = *body->at++;
    uint64_t operand = cursor_number(body);
    switch (operation) {
    case PACKING_THREAD:
        sample->pid = (int32_t)operand;
        sample->tid = (int32_t)cursor_number(body);
        if (!allowance_is_id(sample->pid) || !allowance_is_id(sample->tid)) {
            unpacker->excess = ALLOWANCE_ID_EXCESS;
            cursor_fail(body);
        }
        break;
    case PACKING_TIME:
        sample->time += varint_unfold(operand);
        break;
    case PACKING_ADDRESS:
        unpacker->last_address += varint_unfold(operand);
        unpacker->last_slot = (unpacker->last_slot + 1) % PACKING_SLOTS;
        unpacker->addresses[unpacker->last_slot] = unpacker->last_address;
        break;
    case PACKING_CPU:
        sample->cpu = (int32_t)operand;
        break;
    case PACKING_PERIOD:
        *period = operand;
        break;
    default:
        cursor_fail(body);
    }
}

bool unpack_samples(struct unpacker *unpacker, struct cursor body, const struct run *run,
                    void (*visit)(const struct raw_sample *, void *), void *context)
{
    struct wire_number cpu;
    cursor_copy(&body, &cpu, sizeof cpu);
    struct raw_sample sample = {.cpu = cpu.value};
    uint64_t period = 0;
    while (cursor_left(&body)) {
        if (*body.at & 1) {
            apply_operation(unpacker, &body, &sample, &period);
            continue;
        }
        if (cursor_left(&body) < PACKING_SAMPLE_SIZE)
            return false;
        uint32_t word = body.at[0] | body.at[1] << 8 | body.at[2] << 16;
        body.at += PACKING_SAMPLE_SIZE;

        sample.event = word >> PACKING_EVENT_SHIFT & PACKING_EVENT_MASK;
        if (sample.event >= run->event_count)
            return false;
        uint32_t step = word >> PACKING_STEP_SHIFT & PACKING_STEP_MASK;
        if (step)
            sample.time = (sample.time / PACKING_TICK_NS + step) * PACKING_TICK_NS;
        sample.address = unpacker->addresses[word >> PACKING_SLOT_SHIFT];
        sample.weight = run->events[sample.event].period ?: period;
        visit(&sample, context);
    }
    return !body.failed;
}
