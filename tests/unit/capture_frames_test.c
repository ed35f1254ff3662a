/* Every frame but those of samples and shapes reads back as it was written, whatever it holds. */
#include <signal.h>

#include "tests/unit/capture_fixtures.h"

enum { TRIALS = 200, THREADS = 20, MOST_CPUS = 300, MOST_TEXT = 300, MOST_FILE = 5000 };

/* All that goes into one capture. */
struct content {
    struct run *run;
    struct capture_thread threads[THREADS];
    struct event_total totals[WIRE_EVENT_LIMIT];
    uint64_t counts[WIRE_EVENT_LIMIT][MOST_CPUS];
    const char *path, *notice;
    GBytes *file;
    uint64_t origin_tick, duration_ns, lost_records;
    bool was_killed;
};

/* Of any length up to `bits`. */
static uint64_t random_number(GRand *random, int bits)
{
    uint64_t number = (uint64_t)g_rand_int(random) << 32;
    number |= g_rand_int(random);
    return number >> g_rand_int_range(random, 64 - bits, 64);
}

static const char *random_text(GRand *random, struct run *run)
{
    char text[MOST_TEXT] = "";
    for (int length = g_rand_int_range(random, 0, MOST_TEXT); length--;)
        text[length] = (char)g_rand_int_range(random, 1, 256);
    return run_keep(run, text);
}

static struct run_event random_event(GRand *random, struct run *run)
{
    struct run_event event = {.name = random_text(random, run)};
    event.source = g_rand_int_range(random, 0, SOURCE_IMPORT + 1);
    event.scope = g_rand_int_range(random, 0, SCOPE_UNKNOWN + 1);
    event.cause = g_rand_int_range(random, 0, CAUSE_BRANCH + 1);
    event.precision = g_rand_int_range(random, 0, PRECISION_EXACT + 1);
    event.sampled = g_rand_boolean(random);
    event.omits_user = g_rand_boolean(random);
    event.omits_kernel = g_rand_boolean(random);
    event.period = random_number(random, 63);
    event.turns = g_rand_int_range(random, 0, WIRE_EVENT_LIMIT + 1);
    return event;
}

static struct run *random_run(GRand *random)
{
    struct run *run = run_new();
    const char **texts[] = {&run->host, &run->machine, &run->kernel, &run->subject,
                            &run->environment};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = random_text(random, run);
    run->started_us = random_number(random, 64);
    run->watches_cpus = g_rand_boolean(random);
    run->omits_cpus = g_rand_boolean(random);
    run->counts_others = g_rand_boolean(random);
    run->rank = (int32_t)random_number(random, 30) - 1;
    run->rank_count = random_number(random, 30);
    run->job = random_number(random, 64);
    run->machine_id = random_number(random, 64);
    for (int i = 0, count = g_rand_int_range(random, 1, MOST_CPUS), cpu = -1; i < count; i++)
        topology_add_cpu(run->topology, cpu += g_rand_int_range(random, 1, 9), i / 4);
    for (int level = 0; level < TOPOLOGY_CACHE_LEVELS; level++)
        run->topology->cache_sizes[level] = random_number(random, 32);
    run->agent_core = g_rand_int_range(random, WIRE_NONE, (int)run->topology->core_count);
    for (int left = g_rand_int_range(random, 1, WIRE_EVENT_LIMIT + 1); left; left--)
        run->events[run->event_count++] = random_event(random, run);
    return run;
}

static void fill(struct content *content, GRand *random)
{
    struct run *run = content->run = random_run(random);
    for (struct capture_thread *thread = content->threads; thread < content->threads + THREADS;
         thread++) {
        thread->pid = (int32_t)random_number(random, 22);
        thread->name = random_text(random, run);
        thread->born_tick = random_number(random, 44);
        thread->ended_tick = random_number(random, 44);
        thread->was_refused = g_rand_boolean(random);
    }
    for (unsigned event = 0; event < run->event_count; event++) {
        content->totals[event].running_ns = random_number(random, 64);
        content->totals[event].possible_ns = random_number(random, 64);
        content->totals[event].by_cpu = content->counts[event];
        for (int cpu = 0; cpu < MOST_CPUS; cpu++)
            content->counts[event][cpu] = random_number(random, 64);
    }
    content->path = random_text(random, run);
    content->notice = random_text(random, run);
    uint8_t bytes[MOST_FILE];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = random_number(random, 8);
    content->file = g_bytes_new(bytes, g_rand_int_range(random, 2, MOST_FILE));
    content->origin_tick = random_number(random, 44);
    content->duration_ns = random_number(random, 60);
    content->lost_records = random_number(random, 60);
    content->was_killed = g_rand_boolean(random);
}

static struct capture *write_and_read(const struct content *content)
{
    int fd = memfd_create("capture", 0);
    AUTO(writer) *writer = writer_new(fd, content->run);
    writer_origin(writer, content->origin_tick);
    for (int i = 0; i < THREADS; i++)
        writer_thread(writer, i + 1, &content->threads[i]);
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(content->file, &size);
    uint32_t image = writer_image(writer, content->path);
    writer_chunk(writer, bytes, size / 2);
    writer_loss(writer, &(struct wire_loss){content->lost_records, .throttled_event = 0});
    writer_chunk(writer, bytes + size / 2, size - size / 2);
    writer_part(writer, image, IMAGE_DEBUG, content->file);
    for (unsigned event = 0; event < content->run->event_count; event++)
        writer_total(writer, event, &content->totals[event]);
    writer_notice(writer, "%s", content->notice);
    writer_end(writer, content->duration_ns, content->was_killed ? SIGKILL : SIGTERM);
    return written_capture(writer, fd);
}

#define SAME(field) assert_int_equal(read->field, written->field)
#define SAME_TEXT(field) assert_string_equal(read->field, written->field)

static void compare_events(const struct run_event *read, const struct run_event *written)
{
    SAME_TEXT(name), SAME(source), SAME(scope), SAME(cause), SAME(precision), SAME(sampled);
    SAME(omits_user), SAME(omits_kernel), SAME(period), SAME(turns);
}

static void compare_runs(const struct run *read, const struct run *written)
{
    SAME_TEXT(host), SAME_TEXT(machine), SAME_TEXT(kernel), SAME_TEXT(subject);
    SAME_TEXT(environment), SAME(started_us), SAME(watches_cpus), SAME(omits_cpus);
    SAME(counts_others), SAME(rank), SAME(rank_count), SAME(job), SAME(machine_id);
    SAME(agent_core), SAME(event_count), SAME(topology->cpus->len), SAME(topology->core_count);
    assert_memory_equal(read->topology->cpus->data, written->topology->cpus->data,
                        written->topology->cpus->len * sizeof(struct cpu));
    for (int level = 0; level < TOPOLOGY_CACHE_LEVELS; level++)
        SAME(topology->cache_sizes[level]);
    for (unsigned event = 0; event < written->event_count; event++)
        compare_events(&read->events[event], &written->events[event]);
}

static void compare_threads(const struct capture_thread *read, const struct capture_thread *written)
{
    SAME(pid), SAME_TEXT(name), SAME(born_tick), SAME(ended_tick), SAME(was_refused);
}

static void compare_files(const struct embedded_file *read, GBytes *written)
{
    static const struct capture undamaged;
    AUTO(lazy_bytes) *unpacked = embedded_open(&undamaged, read);
    assert_true(g_bytes_equal(lazy_bytes_whole(unpacked), written));
}

static void compare(const struct capture *read, const struct content *written)
{
    assert_true(read && read->has_end && !read->damage.bytes);
    SAME(origin_tick), SAME(duration_ns), SAME(lost_records), SAME(was_killed);
    compare_runs(read->run, written->run);
    for (int i = 0; i < THREADS; i++)
        compare_threads(capture_thread(read, i + 1), &written->threads[i]);
    for (unsigned event = 0; event < written->run->event_count; event++) {
        const struct event_total *total = &read->events[event].total;
        assert_int_equal(total->running_ns, written->totals[event].running_ns);
        assert_int_equal(total->possible_ns, written->totals[event].possible_ns);
        assert_memory_equal(total->by_cpu, written->counts[event],
                            written->run->topology->cpus->len * sizeof(uint64_t));
        assert_int_equal(read->events[event].throttles, event == 0);
    }
    assert_string_equal(read->run->notices->pdata[0], written->notice);
    assert_string_equal(capture_image(read, 1)->path, written->path);
    compare_files(&capture_image(read, 1)->parts[IMAGE_DEBUG], written->file);
}

static void random_contents_read_back_unchanged(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        static struct content content;
        fill(&content, random);
        AUTO(capture) *capture = write_and_read(&content);
        compare(capture, &content);
        run_free(content.run);
        g_bytes_unref(content.file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_contents_read_back_unchanged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
