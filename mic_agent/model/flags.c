#include "mic_agent/model/flags.h"

#include <stddef.h>

#include "mic_agent/model/trace.h"

/* What counts as the start, or the end, of a trace. It spans a call of the dynamic linker. */
enum { NEAR_WORDS = 2048 };

static unsigned slot_of(uint64_t address)
{
    return (unsigned)(address * 0x9e3779b97f4a7c15 >> 40) % FLAG_SLOTS;
}

void flags_note(struct flags *flags, const uint64_t *trace, const uint64_t *end, unsigned writer,
                uint64_t turn)
{
    while (end - trace > NEAR_WORDS)
        trace += 1 + ((const struct segment *)*trace)->address_count;
    while (trace < end) {
        const struct segment *segment = (const struct segment *)*trace++;
        for (unsigned i = 0; i < segment->step_count; trace += segment->steps[i++].lanes)
            if (segment->steps[i].kind == STEP_WRITE)
                flags->slots[slot_of(*trace)] = (struct flag){*trace, writer, turn, trace + 1};
    }
}

const struct flag *flags_find(const struct flags *flags, const uint64_t *trace, const uint64_t *end,
                              bool (*is_pending)(const struct flag *))
{
    if (end - trace > NEAR_WORDS)
        end = trace + NEAR_WORDS;
    while (trace < end) {
        const struct segment *segment = (const struct segment *)*trace++;
        for (unsigned i = 0; i < segment->step_count; trace += segment->steps[i++].lanes) {
            if (segment->steps[i].kind != STEP_READ)
                continue;
            const struct flag *flag = &flags->slots[slot_of(*trace)];
            if (flag->address == *trace && is_pending(flag))
                return flag;
        }
    }
    return NULL;
}
