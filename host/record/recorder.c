#include "host/record/recorder.h"

#include "host/record/fetcher.h"
#include "host/record/lateness.h"
#include "host/record/model.h"
#include "host/record/totals.h"
#include "host/record/unpack.h"

struct recorder {
    const struct run *run;
    struct origins *origins;
    struct writer *writer;
    struct assembler *assembler;
    struct fetcher *fetcher;
    struct totals *totals;
    struct indices *indices; /* or NULL */
    struct lateness lateness;
    struct unpacker unpacker;
    struct progress progress;
    bool has_origin;
};

static void fetch_file(const struct mapped_file *file, void *fetcher)
{
    fetcher_add(fetcher, file);
}

struct recorder *recorder_new(struct target *target, const struct run *run, const struct plan *plan,
                              struct origins *origins, int fd)
{
    struct recorder *recorder = g_new0(struct recorder, 1);
    recorder->origins = origins;
    recorder->run = run;
    recorder->writer = writer_new(fd, run);
    if (plan->reads_indices)
        recorder->indices = indices_new(target->session, run, recorder->writer);
    recorder->fetcher = fetcher_new(target, recorder->writer, origins, recorder->indices);
    recorder->assembler = assembler_new(recorder->writer, fetch_file, recorder->fetcher);
    recorder->totals = totals_new(run, plan->sharers);
    writer_flush(recorder->writer);
    return recorder;
}

static void flush(struct recorder *recorder)
{
    assembler_name_threads(recorder->assembler);
    recorder->progress.write_error = writer_flush(recorder->writer);
    recorder->progress.bytes = writer_size(recorder->writer);
}

void recorder_free(struct recorder *recorder)
{
    if (!recorder)
        return;
    flush(recorder);
    fetcher_free(recorder->fetcher);
    indices_free(recorder->indices);
    assembler_free(recorder->assembler);
    totals_free(recorder->totals);
    writer_free(recorder->writer);
    g_free(recorder);
}

static void take_sample(const struct raw_sample *sample, void *context)
{
    struct recorder *recorder = context;
    if (recorder->indices && indices_caused(recorder->indices, sample))
        return;
    recorder->progress.samples++;
    uint64_t location = assembler_sample(recorder->assembler, sample);
    if (recorder->indices)
        indices_sample(recorder->indices, sample, location);
}

static void take_round(struct recorder *recorder, const struct wire_round *round)
{
    /* Records bear the kernel's own clock, which the agent cannot read. The first of them came
     * after the round before this one. */
    uint64_t earliest = assembler_earliest_time(recorder->assembler);
    if (!recorder->has_origin && earliest != UINT64_MAX) {
        writer_origin(recorder->writer,
                      (earliest - MIN(earliest, recorder->progress.elapsed_ns)) / TICK_NS);
        recorder->has_origin = true;
    }
    recorder->progress.elapsed_ns = round->elapsed_ns;
    if (recorder->indices)
        indices_advance(recorder->indices, round->elapsed_ns);
    flush(recorder);
}

static void take_done(struct recorder *recorder, int status)
{
    recorder->progress.has_ended = true;
    if (status)
        progress_set_wait_status(&recorder->progress, status);
    if (recorder->indices)
        recorder->progress.indices = indices_finish(recorder->indices);
    totals_write(recorder->totals, recorder->writer);
    g_autoptr(GPtrArray) notices = lateness_notices(&recorder->lateness, false);
    for (guint i = 0; i < notices->len; i++)
        writer_notice(recorder->writer, "%s", (const char *)notices->pdata[i]);
}

static bool take_task_change(struct recorder *recorder, struct message *message)
{
    struct assembler *assembler = recorder->assembler;
    struct cursor *body = &message->body;
    struct wire_map map;
    struct wire_fork fork;
    struct wire_exit end;
    struct wire_name name;
    struct wire_rescan rescan;
    if (message->type == WIRE_MAP && MESSAGE_TAKE(message, map)) {
        g_autofree char *path = g_strndup((const char *)body->at, MIN(cursor_left(body), PATH_MAX));
        assembler_map(assembler, &map, origins_name(recorder->origins, path));
    } else if (message->type == WIRE_FORK && MESSAGE_TAKE(message, fork)) {
        assembler_fork(assembler, &fork);
    } else if (message->type == WIRE_EXIT && MESSAGE_TAKE(message, end)) {
        assembler_exit(assembler, &end);
    } else if (message->type == WIRE_NAME && MESSAGE_TAKE(message, name)) {
        assembler_name(assembler, &name);
    } else if (message->type == WIRE_RESCAN && MESSAGE_TAKE(message, rescan)) {
        assembler_rescan(assembler, &rescan);
    }
    return !body->failed;
}

static bool take_message(struct recorder *recorder, struct message *message)
{
    struct cursor *body = &message->body;
    struct wire_loss loss;
    struct wire_round round;
    struct wire_total total;
    struct wire_late late;
    struct wire_number status;
    switch (message->type) {
    case WIRE_SAMPLES:
        if (unpack_samples(&recorder->unpacker, *body, recorder->run, take_sample, recorder))
            return true;
        message->excess = recorder->unpacker.excess;
        return false;
    case WIRE_MAP:
    case WIRE_FORK:
    case WIRE_EXIT:
    case WIRE_NAME:
    case WIRE_RESCAN:
        return take_task_change(recorder, message);
    case WIRE_CHUNK:
    case WIRE_LENT:
    case WIRE_FETCHED:
        return fetcher_receive(recorder->fetcher, message);
    case WIRE_BURST:
        return recorder->indices && indices_receive(recorder->indices, *body);
    case WIRE_SHAPE:
        return model_take_shape(*body, recorder->assembler, recorder->writer);
    case WIRE_TOTAL:
        return MESSAGE_TAKE(message, total) && totals_add(recorder->totals, &total);
    case WIRE_ORIGINS:
        origins_add_table(recorder->origins, *body);
        break;
    case WIRE_LATE:
        if (MESSAGE_TAKE(message, late))
            lateness_add(&recorder->lateness, &late);
        break;
    case WIRE_LOSS:
        if (MESSAGE_TAKE(message, loss))
            writer_loss(recorder->writer, &loss);
        recorder->progress.lost += loss.records;
        break;
    case WIRE_ROUND:
        if (MESSAGE_TAKE(message, round))
            take_round(recorder, &round);
        break;
    case WIRE_DONE:
        if (MESSAGE_TAKE(message, status))
            take_done(recorder, status.value);
        break;
    default:
        return false;
    }
    return !body->failed;
}

static void finish_if_due(struct recorder *recorder)
{
    struct progress *progress = &recorder->progress;
    if (!progress->has_ended || progress->is_finished || !fetcher_is_idle(recorder->fetcher))
        return;
    writer_end(recorder->writer, progress->elapsed_ns, progress->wait_status);
    flush(recorder);
    progress->is_finished = true;
}

static bool take(void *recorder, struct message *message)
{
    if (!take_message(recorder, message))
        return false;
    finish_if_due(recorder);
    return true;
}

static bool work(void *context)
{
    struct recorder *recorder = context;
    bool has_more = fetcher_read_on(recorder->fetcher);
    finish_if_due(recorder);
    return has_more;
}

static void notice(void *context, const char *text)
{
    struct recorder *recorder = context;
    writer_notice(recorder->writer, "%s", text);
}

struct listener recorder_listener(struct recorder *recorder)
{
    return (struct listener){take, notice, &recorder->progress, recorder, work};
}
