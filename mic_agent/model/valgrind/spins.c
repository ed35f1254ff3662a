#include "mic_agent/model/valgrind/spins.h"

#include "mic_agent/model/flags.h"

enum {
    TAIL_WORDS = 128, /* of a turn, in which to look for what it polls */
    SHORTEST_NAP_NS = 1000000,
    LOOP_WORDS = 96, /* a multiple of the length of any loop that only polls, once unrolled */
};

/* An upper bound, to spare the search where nobody spins. */
static unsigned watcher_count;

static uint64_t next_overdue; /* no nap ends earlier */
static struct flags flags;

/* The same instructions read the same addresses over and over. */
static bool repeats(const uint64_t *trace, const uint64_t *end)
{
    return end - trace >= 2 * LOOP_WORDS &&
           !VG_(memcmp)(end - LOOP_WORDS, end - 2 * LOOP_WORDS, LOOP_WORDS * sizeof *end);
}

static const uint64_t *start_of_spin(const struct runner *runner)
{
    const uint64_t *word = runner->cursor;
    while (word > runner->trace + LOOP_WORDS && word[-1] == word[-1 - LOOP_WORDS])
        word--;
    return word;
}

static void add_place(struct watch *watch, uint64_t address)
{
    const uint64_t *place = (const uint64_t *)VG_ROUNDDN(address, sizeof *place);
    for (unsigned i = 0; i < watch->count; i++)
        if (watch->places[i] == place)
            return;
    if (watch->count < WATCH_LIMIT && core_is_readable((Addr)place, sizeof *place)) {
        watch->places[watch->count] = place;
        watch->values[watch->count++] = *place;
    }
}

/* The words of a trace that point into the program's memory are the addresses of its accesses. */
static void start_watch(struct runner *runner, uint64_t now)
{
    struct watch *watch = &runner->watch;
    const uint64_t *end = runner->cursor;
    uint64_t since = watch->pauses ? watch->since : now;
    *watch = (struct watch){.pauses = runner->pauses >= SPIN_PAUSES, .since = since};
    if (!watch->pauses && !repeats(runner->trace, end))
        return;
    const uint64_t *start = end - (watch->pauses ? TAIL_WORDS : LOOP_WORDS);
    for (const uint64_t *word = end; word > start && word > runner->trace;)
        add_place(watch, *--word);
    watch->until = now + (watch->count ? SHORTEST_NAP_NS + (now - since) / 2 : SLICE_NS);
    watcher_count++;
}

static const uint64_t *changed_place(const struct watch *watch)
{
    for (unsigned i = 0; i < watch->count; i++)
        if (*watch->places[i] != watch->values[i])
            return watch->places[i];
    return NULL;
}

/* Just past its last access to the place; the start, if the change was the kernel's. */
static const uint64_t *find_write(const struct runner *writer, const uint64_t *place)
{
    const uint64_t *word = writer->cursor;
    while (word > writer->trace && word[-1] - (uintptr_t)place >= sizeof *place)
        word--;
    return word;
}

/* The writer's trace is cut short there, so that the timeline stops to wake the runner. */
static void await_write(struct runner *runner, struct runner *writer, const uint64_t *after_write)
{
    writer->is_awaited = true;
    runner->watch.writer = writer;
    runner->watch.after_write = after_write;
    if (after_write < writer->strand.end)
        writer->strand.end = after_write;
}

static void notice_writes(struct runner *writer)
{
    const uint64_t *searched = NULL, *found = NULL;
    watcher_count = 0;
    FOR_EACH_RUNNER (runner) {
        struct watch *watch = &runner->watch;
        watcher_count += watch->count || watch->pauses || watch->writer;
        const uint64_t *place = runner == writer || watch->writer ? NULL : changed_place(watch);
        if (!place)
            continue;
        if (place != searched)
            found = find_write(writer, searched = place);
        await_write(runner, writer, found);
    }
}

static bool is_pending(const struct flag *flag)
{
    const struct runner *writer = runners[flag->writer];
    return writer && writer->turn == flag->turn && writer->strand.next < flag->after_write;
}

static void suspend(struct runner *runner, struct timeline *timeline)
{
    runner->state = RUNNER_SPINNING;
    timeline_leave(timeline, &runner->strand);
}

void spins_review_turn(struct runner *runner, struct timeline *timeline)
{
    if (watcher_count)
        notice_writes(runner);
    if (runner_end == 1)
        return;
    start_watch(runner, timeline->now);
    const struct flag *flag = flags_find(&flags, runner->trace, runner->cursor, is_pending);
    if (flag) {
        await_write(runner, runners[flag->writer], flag->after_write);
        suspend(runner, timeline);
        watcher_count++;
    }
    if (runner->cursor < runner->limit || runner->watch.count)
        flags_note(&flags, runner->trace, start_of_spin(runner), runner->strand.index,
                   runner->turn);
}

static void resume(struct runner *runner, struct timeline *timeline)
{
    runner->watch.count = 0;
    runner->watch.until = 0;
    runner->watch.writer = NULL;
    if (runner->state == RUNNER_SPINNING) {
        runner->state = RUNNER_ACTIVE;
        timeline_join(timeline, &runner->strand);
    }
}

bool spins_pass_write(struct runner *writer, struct timeline *timeline)
{
    if (!writer->is_awaited)
        return false;
    writer->strand.end = writer->cursor;
    FOR_EACH_RUNNER (runner) {
        struct watch *watch = &runner->watch;
        if (watch->writer == writer && watch->after_write <= writer->strand.next) {
            watch->pauses = false;
            resume(runner, timeline);
        } else if (watch->writer == writer && watch->after_write < writer->strand.end) {
            writer->strand.end = watch->after_write;
        }
    }
    return writer->is_awaited = writer->strand.next < writer->strand.end;
}

bool spins_hold(struct runner *runner, struct timeline *timeline)
{
    const struct watch *watch = &runner->watch;
    if (!watch->writer && !(watch->pauses && watch->until > timeline->now))
        return false;
    if (watch->until < next_overdue)
        next_overdue = watch->until;
    suspend(runner, timeline);
    return true;
}

/* Only one, since a system call that has left them all waiting is mostly over at once. */
static void wake_next_in_turn(struct timeline *timeline)
{
    static unsigned place;
    for (unsigned tried = 0; tried < runner_end && !timeline->count; tried++) {
        place = (place + 1) % runner_end;
        if (runners[place] && runners[place]->state == RUNNER_SPINNING)
            resume(runners[place], timeline);
    }
}

void spins_wake_overdue(struct timeline *timeline)
{
    if (timeline->now >= next_overdue) {
        next_overdue = UINT64_MAX;
        FOR_EACH_RUNNER (runner) {
            if (runner->state != RUNNER_SPINNING || runner->watch.writer)
                continue;
            if (runner->watch.until <= timeline->now)
                resume(runner, timeline);
            else if (runner->watch.until < next_overdue)
                next_overdue = runner->watch.until;
        }
    }
    wake_next_in_turn(timeline);
}

void spins_forget(Addr start, SizeT size, struct timeline *timeline)
{
    if (!watcher_count)
        return;
    FOR_EACH_RUNNER (runner)
        for (unsigned i = 0; i < runner->watch.count; i++)
            if ((Addr)runner->watch.places[i] - start < size)
                resume(runner, timeline);
}
