#include "tests/card_kernel/link.h"

#include <errno.h>
#include <unistd.h>

#include "mic_agent/wire.h"

enum { PIPE_SIZE = 64 << 10 };

static size_t room(void)
{
    uint64_t busy_ns = MAX(card.link_idle_at_ns, card.now_ns) - card.now_ns;
    return PIPE_SIZE - MIN(PIPE_SIZE, (size_t)((double)busy_ns * card.scenario.link_rate / 1e9));
}

bool link_has_room(void)
{
    return room() >= CARD_PAGE;
}

long link_write(struct descriptor *descriptor, const void *bytes, size_t size)
{
    if (!card.figures.link_bytes && memmem(bytes, size, WIRE_GREETING, strlen(WIRE_GREETING)))
        descriptor->is_link = true;
    if (descriptor->is_link && !link_has_room())
        return -EAGAIN;
    long count = write(descriptor->real, bytes, descriptor->is_link ? MIN(size, room()) : size);
    if (count < 0)
        return -errno;
    if (descriptor->is_link) {
        card.figures.link_bytes += count;
        card.link_idle_at_ns = MAX(card.link_idle_at_ns, card.now_ns) +
                               (uint64_t)((double)count * 1e9 / card.scenario.link_rate);
    }
    return count;
}
