#include "mic_agent/model/valgrind/report.h"

#include <linux/perf_event.h>

#include "mic_agent/model/valgrind/turns.h"

enum { PROGRESS_MS = 100, SHAPES_MS = 5000, NO_SIGNAL = 0x4000 };

static int agent;
static struct {
    _Alignas(8) uint8_t bytes[MODEL_DATAGRAM_LIMIT];
    size_t size;
} outbox;

void report_start(int socket)
{
    agent = socket;
}

/* If the agent has gone, the program runs on unrecorded. */
static void send_outbox(void)
{
    while (outbox.size &&
           CORE_CALL(sendto, agent, outbox.bytes, outbox.size, NO_SIGNAL) == -VKI_EINTR)
        continue;
    outbox.size = 0;
}

static void post(enum wire_type type, const void *head, size_t head_size, const void *tail,
                 size_t tail_size)
{
    struct wire_header header = {type, (uint32_t)(head_size + tail_size)};
    size_t size = model_message_size(header.size);
    if (outbox.size + size > sizeof outbox.bytes)
        send_outbox();
    uint8_t *start = outbox.bytes + outbox.size;
    VG_(memcpy)(start, &header, sizeof header);
    VG_(memcpy)(start + sizeof header, head, head_size);
    VG_(memcpy)(start + sizeof header + head_size, tail, tail_size);
    outbox.size += size;
}

#define POST(type, head) post(type, head, sizeof *(head), NULL, 0)

static void post_samples(struct runner *runner)
{
    int pid = VG_(getpid)();
    for (unsigned i = 0; i < runner->sample_count; i++)
        runner->samples[i].pid = pid;
    post(WIRE_SAMPLES, &(struct model_samples){runner_cpu(runner)}, sizeof(struct model_samples),
         runner->samples, runner->sample_count * sizeof *runner->samples);
    runner->sample_count = 0;
}

void report_sample(struct strand *strand, unsigned probe, uint64_t address)
{
    const uint64_t header = PERF_RECORD_SAMPLE | (uint64_t)PERF_RECORD_MISC_USER << 32 |
                            (uint64_t)sizeof(struct model_sample) << 48;
    struct runner *runner = (struct runner *)strand;
    runner->samples[runner->sample_count++] =
        (struct model_sample){header, address, 0, runner->tid, strand->clock, probe};
    if (runner->sample_count == SAMPLE_BATCH)
        post_samples(runner);
}

void report_progress(struct runner *runner)
{
    const struct strand *strand = &runner->strand;
    if (runner->sample_count)
        post_samples(runner);
    uint64_t ran_ns =
        strand->counts[COUNT_INSTRUCTIONS_EXECUTED] * INSTRUCTION_NS - runner->reported_ns;
    runner->reported_ns += ran_ns;
    for (unsigned i = 0; ran_ns && i < machine.settings.probe_count; i++) {
        uint64_t count = strand->counts[machine.settings.probes[i].count];
        POST(WIRE_TOTAL, (&(struct wire_total){.value = count - runner->reported[i],
                                               .enabled_ns = ran_ns,
                                               .running_ns = ran_ns,
                                               .event = (int32_t)i,
                                               .cpu = (int32_t)runner_cpu(runner),
                                               .tid = runner->tid}));
        runner->reported[i] = count;
    }
}

static void post_shape(const struct site *site, void *context)
{
    const struct runner *runner = context;
    struct wire_shape head = {turns_now(), site->instruction, VG_(getpid)(), runner->tid,
                              runner_cpu(runner)};
    post(WIRE_SHAPE, &head, sizeof head, &site->shape, sizeof site->shape);
}

static void report_everything_of(struct runner *runner)
{
    report_progress(runner);
    sites_drain(&runner->strand.sites, post_shape, runner);
}

void report_all(void)
{
    FOR_EACH_RUNNER (runner)
        report_everything_of(runner);
    send_outbox();
}

void report_now_and_then(void)
{
    static unsigned progress_ms, shapes_ms;
    unsigned now_ms = VG_(read_millisecond_timer)();
    if (now_ms - shapes_ms >= SHAPES_MS) {
        report_all();
        progress_ms = shapes_ms = now_ms;
    } else if (now_ms - progress_ms >= PROGRESS_MS) {
        FOR_EACH_RUNNER (runner)
            report_progress(runner);
        send_outbox();
        progress_ms = now_ms;
    }
}

void report_birth(const struct runner *runner, int parent_pid)
{
    POST(WIRE_FORK, (&(struct wire_fork){turns_now(), VG_(getpid)(), runner->tid, parent_pid,
                                         runner->parent_tid}));
    send_outbox();
}

void report_death(struct runner *runner)
{
    report_everything_of(runner);
    POST(WIRE_EXIT, (&(struct wire_exit){runner->strand.clock, VG_(getpid)(), runner->tid}));
    send_outbox();
}

void report_name(int tid, const char *name, bool is_exec)
{
    struct wire_name message = {turns_now(), VG_(getpid)(), tid, .is_exec = is_exec};
    VG_(strncpy)(message.name, name, sizeof message.name - 1);
    POST(WIRE_NAME, &message);
}

/* Where an address of the program's comes from: a path, and the offset in that file. */
static const char *origin_of(Addr address, uint64_t *offset)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const char *path = segment ? VG_(am_get_filename)(segment) : NULL;
    *offset = path ? segment->offset + address - segment->start : 0;
    return path && VG_(strlen)(path) < VKI_PATH_MAX ? path : "//anon";
}

void report_code(Addr start, SizeT size)
{
    report_all(); /* it may take the place of other code */
    struct wire_map map = {.time = turns_now(), .start = start, .size = size, .pid = VG_(getpid)()};
    const char *path = origin_of(start, &map.offset);
    post(WIRE_MAP, &map, sizeof map, path, VG_(strlen)(path) + 1);
    send_outbox();
}

void report_obstacle(enum wire_obstacle_kind kind, uint64_t address, const char *path)
{
    struct wire_obstacle obstacle = {.kind = kind};
    path = path ?: origin_of(address, &obstacle.offset);
    post(WIRE_OBSTACLE, &obstacle, sizeof obstacle, path, VG_(strlen)(path));
    send_outbox();
}
