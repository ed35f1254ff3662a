#include "mic_agent/pace.h"

#include "mic_agent/runtime.h"
#include "mic_agent/wire.h"

enum { LEAST_WINDOW = PACE_CHUNKS * 256, MOST_WINDOW = PACE_CHUNKS * WIRE_CHUNK_SIZE };

static uint64_t window_of(const struct pace *pace)
{
    return pace->window > LEAST_WINDOW ? pace->window : LEAST_WINDOW;
}

size_t pace_allowance(const struct pace *pace)
{
    bool has_room =
        pace->sent - pace->taken < PACE_CHUNKS && pace->bytes_under_way < window_of(pace);
    return has_room ? window_of(pace) / PACE_CHUNKS : 0;
}

void pace_note_sent(struct pace *pace, size_t size, uint64_t now_ns)
{
    pace->bytes_under_way += size;
    pace->chunks[pace->sent++ % PACE_CHUNKS] =
        (struct pace_chunk){now_ns, size, pace->bytes_under_way};
}

void pace_note_taken(struct pace *pace, uint64_t now_ns)
{
    if (pace->taken == pace->sent)
        return;
    const struct pace_chunk *chunk = &pace->chunks[pace->taken++ % PACE_CHUNKS];
    pace->bytes_under_way -= chunk->size;
    uint64_t trip_ns = now_ns - chunk->time + 1;
    pace->quickest_ns = least(pace->quickest_ns ?: trip_ns, trip_ns);

    /* A quick trip of a few bytes says little: it never shrinks the window, nor more than
     * quadruples what is known to fit. */
    uint64_t allowed_ns = pace->quickest_ns + PACE_WAIT_NS;
    uint64_t fitting = least(chunk->bytes_under_way * allowed_ns / trip_ns,
                             least(4 * chunk->bytes_under_way, MOST_WINDOW));
    if (trip_ns > allowed_ns || fitting > pace->window)
        pace->window = fitting;
}
