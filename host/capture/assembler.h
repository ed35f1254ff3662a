/* Turns what the kernel reports into a capture: gives each sample its image and its offset there,
 * and each thread its name and lifetime. Only images that were sampled are written. */
#pragma once

#include "host/capture/writer.h"

struct raw_sample {
    uint64_t address, time, weight;
    int32_t pid, tid, cpu;
    uint32_t event;
};

/* A mapped file. */
struct mapped_file {
    char *path;
    char *build_id; /* in hex, as the kernel saw it; empty if it did not say */
    int32_t handle; /* wire_map's `file` */
    uint32_t image; /* NO_IMAGE until it is sampled */
};

struct assembler;

/* `on_sampled` is called once for each file, at its first sample; the file outlives the call. */
struct assembler *assembler_new(struct writer *writer,
                                void (*on_sampled)(const struct mapped_file *, void *),
                                void *context);
void assembler_free(struct assembler *assembler);
DEFINE_AUTO(assembler)

/* These may come in any order, but before the samples that follow from them. */
void assembler_map(struct assembler *assembler, const struct wire_map *map, const char *path);
void assembler_fork(struct assembler *assembler, const struct wire_fork *fork);
void assembler_exit(struct assembler *assembler, const struct wire_exit *end);
void assembler_name(struct assembler *assembler, const struct wire_name *name);

/* Comes before the mappings that were read from /proc to make up for lost records. */
void assembler_rescan(struct assembler *assembler, const struct wire_rescan *rescan);

/* Returns its location. */
uint64_t assembler_sample(struct assembler *assembler, const struct raw_sample *sample);

/* The location that a sample would get. Its image counts as sampled from then on. */
uint64_t assembler_locate(struct assembler *assembler, int32_t pid, uint64_t time,
                          uint64_t address);

/* Writes the threads that have changed since the last call. */
void assembler_name_threads(struct assembler *assembler);

/* The earliest time seen so far, or UINT64_MAX. */
uint64_t assembler_earliest_time(const struct assembler *assembler);
