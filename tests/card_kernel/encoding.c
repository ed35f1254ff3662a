#include "tests/card_kernel/encoding.h"

#include <errno.h>

enum {
    ATTR_SIZE = 72,
    FLAG_BITS = 19,
    SAMPLE_TYPE_BITS = 11,
    READ_FORMAT_BITS = 4,
    SOFTWARE_EVENTS = 9,
    NOT_THERE = 0,
    MEANINGLESS = -1,
    DATA_READ = 1 << 20, /* its code is 0, which would mean NOT_THERE; the bit is masked off */
};

/* Event, unit mask, edge, invert and counter mask. The any-thread bit is dropped. */
static const uint64_t honoured_bits = 0xff84ffff;

long encoding_copy_attr(struct perf_event_attr *from, struct perf_event_attr *to)
{
    uint32_t size = from->size ?: PERF_ATTR_SIZE_VER0;
    bool fits = size >= PERF_ATTR_SIZE_VER0 && size <= CARD_PAGE;
    for (uint32_t at = ATTR_SIZE; fits && at < size; at++)
        fits = ((const uint8_t *)from)[at] == 0;
    if (!fits) {
        from->size = ATTR_SIZE;
        return -E2BIG;
    }
    memcpy(to, from, MIN(size, ATTR_SIZE));

    uint64_t flags;
    memcpy(&flags, (char *)to + offsetof(struct perf_event_attr, read_format) + 8, sizeof flags);
    bool is_known = to->type <= PERF_TYPE_BREAKPOINT && !(flags >> FLAG_BITS) &&
                    !(to->sample_type >> SAMPLE_TYPE_BITS) &&
                    !(to->read_format >> READ_FORMAT_BITS);
    return is_known ? 0 : -EINVAL;
}

static int cache_code(uint64_t config)
{
    /* For each cache: reads, writes and prefetches, as accesses and then misses. */
    static const int codes[][3][2] = {
        [PERF_COUNT_HW_CACHE_L1D] = {{DATA_READ, 0x03}, {0x01, 0x04}, {0x11, 0x1c}},
        [PERF_COUNT_HW_CACHE_L1I] = {{0x0c, 0x0e}, {MEANINGLESS, MEANINGLESS}},
        [PERF_COUNT_HW_CACHE_LL] = {{NOT_THERE, 0x10cb}, {0x10cc, NOT_THERE}, {0x10fc, 0x10fe}},
        [PERF_COUNT_HW_CACHE_DTLB] = {{DATA_READ, 0x02}, {0x01, 0x02}},
        [PERF_COUNT_HW_CACHE_ITLB] = {{0x0c, 0x0d},
                                      {MEANINGLESS, MEANINGLESS},
                                      {MEANINGLESS, MEANINGLESS}},
        [PERF_COUNT_HW_CACHE_BPU] = {
            {0x12, 0x2b}, {MEANINGLESS, MEANINGLESS}, {MEANINGLESS, MEANINGLESS}}};
    uint8_t cache = config, operation = config >> 8, result = config >> 16;
    return cache < G_N_ELEMENTS(codes) && operation < 3 && result < 2
               ? codes[cache][operation][result]
               : MEANINGLESS;
}

/* x86_setup_perfctr: the raw config, or -errno. */
static long hardware_code(const struct perf_event_attr *attr)
{
    static const int generic[] = {0x2a, 0x16, 0x28, 0x29, 0x12, 0x2b};
    if (card.scenario.busy)
        return -EBUSY;
    if (attr->precise_ip)
        return -EOPNOTSUPP;
    if (attr->type == PERF_TYPE_RAW)
        return (long)(attr->config & honoured_bits);
    if (attr->type == PERF_TYPE_HW_CACHE) {
        int code = cache_code(attr->config);
        return code == NOT_THERE ? -ENOENT : code == MEANINGLESS ? -EINVAL : code & ~DATA_READ;
    }
    if (attr->config >= G_N_ELEMENTS(generic))
        return -EINVAL;

    /* Every branch would need the branch trace store, and a frequency starts at a period of 1. */
    if (attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
        (attr->sample_period == 1 || (attr->freq && attr->sample_freq)))
        return -EOPNOTSUPP;
    return generic[attr->config];
}

long encoding_identify(struct event *event)
{
    static const uint8_t counter_0_only[] = {0xc3, 0xc4, 0xc8, 0xc9, 0xca, 0xcb, 0xcc,
                                             0xce, 0xcf, 0xd7, 0xe3, 0xe6, 0xe7, 0xf1,
                                             0xf2, 0xf6, 0xf7, 0xfc, 0xfd, 0xfe, 0xff};
    const struct perf_event_attr *attr = event->attr;
    if (attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT)
        card_fail("events of type %u are not scripted", attr->type);
    if (attr->type == PERF_TYPE_SOFTWARE) {
        if (attr->config >= SOFTWARE_EVENTS)
            return -ENOENT;
        event->kind = attr->config == PERF_COUNT_SW_TASK_CLOCK
                          ? KIND_CLOCK
                          : scenario_kind(&card.scenario, (struct kind){true, attr->config});
        return 0;
    }

    long code = hardware_code(attr);
    if (code < 0)
        return code;
    event->is_hardware = true;
    event->needs_counter_0 = memchr(counter_0_only, (uint8_t)code, sizeof counter_0_only) != NULL;
    event->kind = scenario_kind(&card.scenario, (struct kind){false, code});
    return 0;
}
