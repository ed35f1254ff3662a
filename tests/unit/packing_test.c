/* The agent's packer, over a ring that wraps, against the host's unpacker. */

#include "tests/unit/assertions.h"

#include "host/record/unpack.h"
#include "mic_agent/counters.h"
#include "mic_agent/link.h"
#include "mic_agent/pack.h"

enum { RING_WORDS = 1 << 13, SAMPLE_WORDS = 6, FIRST_ID = 700, EVENTS = 3 };

static uint64_t sample_type = PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD;
static const struct run run = {.event_count = EVENTS};

/* The link, which hands each message straight to the host. */
static struct {
    uint8_t message[1 << 17];
    size_t backlog, bytes;
    uint64_t dropped;
    struct unpacker unpacker;
    GArray *samples;
} host;

static uint64_t words[RING_WORDS];
static struct ring ring = {.data = (uint8_t *)words, .mask = sizeof words - 1, .cpu = 7};

int counters_event_of(uint64_t id)
{
    return (int)id - FIRST_ID;
}

size_t link_backlog(void)
{
    return host.backlog;
}

uint8_t *link_begin(size_t limit)
{
    assert_true(limit <= sizeof host.message);
    return host.message;
}

static void receive(const struct raw_sample *sample, void *samples)
{
    g_array_append_val(samples, *sample);
}

void link_end(enum wire_type type, size_t size)
{
    assert_int_equal(type, WIRE_SAMPLES);
    host.bytes += sizeof(struct wire_header) + size;
    assert_true(unpack_samples(&host.unpacker, cursor_over(host.message, size), &run, receive,
                               host.samples));
}

void link_send(enum wire_type type, const void *head, G_GNUC_UNUSED size_t head_size,
               G_GNUC_UNUSED const char *tail)
{
    assert_int_equal(type, WIRE_LOSS);
    host.dropped += ((const struct wire_loss *)head)->records;
}

static void send_through(const struct raw_sample *samples, size_t count)
{
    g_array_set_size(host.samples, 0);
    host.bytes = 0;
    uint64_t size = sample_type ? 8 * SAMPLE_WORDS : SAMPLE_REST;
    for (const struct raw_sample *sample = samples; sample < samples + count; sample++) {
        uint64_t record[SAMPLE_WORDS] = {PERF_RECORD_SAMPLE |
                                             (uint64_t)PERF_RECORD_MISC_USER << 32 | size << 48,
                                         sample->address,
                                         (uint64_t)sample->tid << 32 | sample->pid,
                                         sample->time,
                                         FIRST_ID + sample->event,
                                         sample->weight};
        for (size_t i = 0; i < size / 8; i++, ring.horizon += 8)
            words[ring.horizon / 8 % RING_WORDS] = record[i];
        if (ring.horizon - ring.tail > ring.mask / 2)
            pack_samples(&ring, sample_type);
    }
    pack_samples(&ring, sample_type);
}

static void only_times_change_and_never_across_a_mapping(G_GNUC_UNUSED void **state)
{
    enum { COUNT = 50000, MAPPING_EVERY = 97 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree struct raw_sample *sent = g_new(struct raw_sample, COUNT);
    uint64_t time = 1000000000;
    for (int i = 0; i < COUNT; i++) {
        if (i % MAPPING_EVERY == 0)
            pack_keep_order_at(time + 1);
        time += 2 + (g_rand_int(random) >> g_rand_int_range(random, 7, 32));
        sent[i] = (struct raw_sample){.address = ((uint64_t)g_rand_int(random) << 32) >>
                                                 g_rand_int_range(random, 0, 64),
                                      .time = time,
                                      .weight = g_rand_int_range(random, 1, 3),
                                      .pid = 4194303,
                                      .tid = g_rand_int_range(random, 0, 3),
                                      .cpu = ring.cpu,
                                      .event = g_rand_int_range(random, 0, EVENTS)};
    }
    send_through(sent, COUNT);

    assert_int_equal(host.samples->len, COUNT);
    for (int i = 0; i < COUNT; i++) {
        struct raw_sample got = g_array_index(host.samples, struct raw_sample, i);
        assert_in_range(sent[i].time - got.time, 0, PACKING_TICK_NS - 1);
        if (i >= MAPPING_EVERY)
            assert_true(got.time > sent[i / MAPPING_EVERY * MAPPING_EVERY - 1].time);
        got.time = sent[i].time;
        assert_memory_equal(&got, &sent[i], sizeof got);
    }
}

/* These go by a quicker way. */
static void samples_with_no_further_fields_arrive_the_same(G_GNUC_UNUSED void **state)
{
    enum { COUNT = 200000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree struct raw_sample *sent = g_new(struct raw_sample, COUNT);
    uint64_t time = 1ULL << 49;
    for (int i = 0, tid = 1; i < COUNT; i++) {
        time += g_rand_int_range(random, 0, 50) ? g_rand_int_range(random, 0, 200000)
                                                : g_rand_int_range(random, -1000000, 9000000);
        tid += !g_rand_int_range(random, 0, 100);
        if (i == COUNT / 4)
            pack_keep_order_at(time);
        uint64_t address = 0x400000 + (g_rand_int(random) >> g_rand_int_range(random, 12, 32));
        sent[i] = (struct raw_sample){address, time, 0, 1, tid};
    }
    ring.tail = ring.horizon += 8; /* so that some straddle the ring's end */
    uint64_t usual_type = sample_type;
    sample_type = 0;
    send_through(sent, COUNT);
    sample_type = usual_type;

    assert_int_equal(host.samples->len, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const struct raw_sample *got = &g_array_index(host.samples, struct raw_sample, i);
        assert_true(got->address == sent[i].address && got->tid == sent[i].tid);
        assert_int_equal(got->time / PACKING_TICK_NS, sent[i].time / PACKING_TICK_NS);
        assert_true(i != COUNT / 4 || got->time == sent[i].time);
    }
}

static void a_steady_loop_takes_three_bytes_a_sample(G_GNUC_UNUSED void **state)
{
    enum { COUNT = 20000 };
    g_autofree struct raw_sample *sent = g_new(struct raw_sample, COUNT);
    for (uint64_t i = 0; i < COUNT; i++)
        sent[i] = (struct raw_sample){0x401000 + i % 50 * 4, (1ULL << 50) + i * 1000003, 1, 1, 1};
    send_through(sent, COUNT);
    assert_in_range(host.bytes, 3 * COUNT, 3.1 * COUNT);
}

static void thousands_of_addresses_are_sent_once_each(G_GNUC_UNUSED void **state)
{
    enum { COUNT = 100000, PLACES = 4000 };
    g_autofree struct raw_sample *sent = g_new(struct raw_sample, COUNT);
    for (uint64_t i = 0; i < COUNT; i++)
        sent[i] = (struct raw_sample){0x800000 + i % PLACES * 13, (1ULL << 51) + i * 1000, 1, 1, 1};
    send_through(sent, COUNT);
    assert_in_range(host.bytes, 3 * COUNT, 3.2 * COUNT);
}

static void a_stalled_link_drops_samples_and_counts_them(G_GNUC_UNUSED void **state)
{
    static const struct raw_sample sent[5000];
    host.backlog = SIZE_MAX;
    send_through(sent, G_N_ELEMENTS(sent));
    host.backlog = 0;
    assert_int_equal(host.samples->len, 0);
    assert_int_equal(host.dropped, G_N_ELEMENTS(sent));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_times_change_and_never_across_a_mapping),
        cmocka_unit_test(samples_with_no_further_fields_arrive_the_same),
        cmocka_unit_test(a_steady_loop_takes_three_bytes_a_sample),
        cmocka_unit_test(thousands_of_addresses_are_sent_once_each),
        cmocka_unit_test(a_stalled_link_drops_samples_and_counts_them),
    };
    host.samples = g_array_new(false, false, sizeof(struct raw_sample));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
