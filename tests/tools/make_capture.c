/* make_capture OUTPUT < SCRIPT: writes a capture of a 61-core card, which no machine here can
 * record.
 *
 *   event NAME PERIOD             sampled; a PERIOD of 0 only counts it
 *   varying                       stores no period for the last event, as -F does
 *   rename NAME                   stores the last event under another processor's name
 *   rank RANK COUNT JOB           this and the next three come before the first image
 *   host NAME
 *   agent CORE
 *   others                        the totals include other processes
 *   image PATH                    embeds a file; the samples after it lie there
 *   samples EVENT TID CPU ADDRESS COUNT FIRST_TICK TICK_STEP
 *   lanes TID TICK ADDRESS COUNT STRIDE STEP WEIGHT
 *                                 executions on 8 doubles STRIDE bytes apart, each STEP bytes on
 *   life TID BORN_TICK ENDED_TICK after its samples, if it has any; thread 1000 is the main one
 *   total EVENT CPU COUNT         the counter's final value there
 *   running EVENT NS POSSIBLE_NS
 *   throttle EVENT
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "events_knc/select.h"
#include "host/base/file.h"
#include "host/capture/writer.h"

enum { CORES = 61, CPUS = 4 * CORES, WORD_LIMIT = 8 };

struct script {
    struct run *run;
    struct writer *writer;
    uint32_t image;
    struct image *opened;
    uint64_t weights[WIRE_EVENT_LIMIT];
    struct event_total totals[WIRE_EVENT_LIMIT];
    uint64_t counts[WIRE_EVENT_LIMIT][CPUS];
};

static void add_event(struct run *run, const char *name, uint64_t period)
{
    g_autoptr(GPtrArray) found = events_select(processor_knc(), name, NULL, NULL);
    const struct event *event = found->pdata[0];
    run->events[run->event_count++] = (struct run_event){.name = run_keep(run, event->name),
                                                         .source = event->source,
                                                         .scope = event->scope,
                                                         .cause = event->cause,
                                                         .sampled = period != 0,
                                                         .period = period};
}

static void add_image(struct script *script, const char *path)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    script->image = writer_image(script->writer, path);
    writer_chunk(script->writer, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    writer_part(script->writer, script->image, IMAGE_BINARY, bytes);
    image_free(script->opened);
    script->opened = image_open((GBytes *[IMAGE_PART_COUNT]){bytes}, NULL);
}

static uint64_t offset_of(const struct image *image, uint64_t address)
{
    uint64_t found = 0;
    for (uint64_t offset = address % 4096; offset < INT32_MAX; offset += 4096)
        if (image_address_of_offset(image, offset, &found) && found == address)
            return offset;
    abort();
}

static void add_samples(struct script *script, const uint64_t *numbers)
{
    struct sample sample = {location_of(script->image, offset_of(script->opened, numbers[4])),
                            numbers[6], script->weights[numbers[1]], (int32_t)numbers[2],
                            (int32_t)numbers[3]};
    writer_thread(script->writer, sample.tid, &(struct capture_thread){1000, "app"});
    for (uint64_t i = 0; i < numbers[5]; i++, sample.tick += numbers[7])
        writer_sample(script->writer, numbers[1], &sample);
    script->counts[numbers[1]][sample.cpu] += numbers[5] * sample.weight;
}

static void add_lanes(struct script *script, const uint64_t *numbers)
{
    struct site_shape site = {location_of(script->image, offset_of(script->opened, numbers[3])),
                              SHAPE_SAMPLED,
                              (int32_t)numbers[1],
                              NO_ID,
                              numbers[2],
                              .weight = numbers[7]};
    struct shape_trail trail = {0};
    struct shape_execution execution = {.mask = UINT8_MAX, .lanes = 8, .element_size = 8};
    for (uint64_t i = 0; i < numbers[4]; i++) {
        for (unsigned lane = 0; lane < execution.lanes; lane++)
            execution.addresses[lane] = i * numbers[6] + lane * numbers[5];
        shape_add(&site.shape, &trail, &execution);
    }
    writer_shape(script->writer, &site);
}

static bool describe_run(struct script *script, char **words, const uint64_t *numbers)
{
    struct run *run = script->run;
    if (strcmp(words[0], "event") == 0) {
        script->weights[run->event_count] = numbers[2];
        add_event(run, words[1], numbers[2]);
    } else if (strcmp(words[0], "varying") == 0) {
        run->events[run->event_count - 1].period = 0;
    } else if (strcmp(words[0], "rank") == 0) {
        run->rank = (int32_t)numbers[1];
        run->rank_count = numbers[2];
        run->job = numbers[3];
    } else if (strcmp(words[0], "rename") == 0) {
        run->events[run->event_count - 1].name = run_keep(run, words[1]);
    } else if (strcmp(words[0], "host") == 0) {
        run->host = run_keep(run, words[1]);
    } else if (strcmp(words[0], "agent") == 0) {
        run->agent_core = (int32_t)numbers[1];
    } else if (strcmp(words[0], "others") == 0) {
        run->counts_others = true;
    } else {
        return false;
    }
    return true;
}

static void obey(struct script *script, int fd, char **words)
{
    uint64_t numbers[WORD_LIMIT] = {0};
    for (size_t i = 0; i < WORD_LIMIT && words[i]; i++)
        numbers[i] = strtoull(words[i], NULL, 0);
    if (!words[0] || describe_run(script, words, numbers))
        return;
    script->writer = script->writer ?: writer_new(fd, script->run);
    if (strcmp(words[0], "image") == 0)
        add_image(script, words[1]);
    else if (strcmp(words[0], "samples") == 0)
        add_samples(script, numbers);
    else if (strcmp(words[0], "lanes") == 0)
        add_lanes(script, numbers);
    else if (strcmp(words[0], "life") == 0)
        writer_thread(script->writer, (int32_t)numbers[1],
                      &(struct capture_thread){1000, "app", numbers[2], numbers[3]});
    else if (strcmp(words[0], "total") == 0)
        script->counts[numbers[1]][numbers[2]] = numbers[3];
    else if (strcmp(words[0], "running") == 0)
        script->totals[numbers[1]] = (struct event_total){numbers[2], numbers[3]};
    else if (strcmp(words[0], "throttle") == 0)
        writer_loss(script->writer, &(struct wire_loss){.throttled_event = (int32_t)numbers[1]});
    else
        abort();
}

int main(int argc, char **argv)
{
    AUTO(run) *run = run_new();
    run->host = "card";
    run->machine = "k1om";
    run->subject = "./app.mic";
    run->started_us = g_get_real_time();
    for (uint32_t cpu = 0; cpu < CPUS; cpu++)
        topology_add_cpu(run->topology, cpu, cpu ? (cpu - 1) / 4 : CORES - 1);

    static struct script script;
    script.run = run;
    int fd = argc == 2 ? creat(argv[1], 0600) : -1;
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", -1);
        obey(&script, fd, words);
    }
    for (unsigned event = 0; event < run->event_count; event++) {
        script.totals[event].by_cpu = script.counts[event];
        writer_total(script.writer, event, &script.totals[event]);
    }
    writer_end(script.writer, 0, 0);
    int error = writer_flush(script.writer);
    writer_free(script.writer);
    image_free(script.opened);
    return error != 0;
}
