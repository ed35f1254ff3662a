/* Where the fields of a perf.data's records lie, as perf_event_open(2) describes them. */
#pragma once

#include "host/import/perf_records.h"

struct perf_layout {
    const struct perf_file *file;
    bool has_times;     /* every record has one */
    size_t id_offset;   /* in a sample, where there are several events */
    size_t id_from_end; /* in any other record */
};

struct perf_sample {
    uint32_t attr;
    int32_t pid, tid, cpu;
    uint64_t address, time, period;
    struct cursor values; /* for perf_layout_take_value; empty without PERF_SAMPLE_READ */
};

bool perf_layout_init(struct perf_layout *layout, const struct perf_file *file, GError **error);

/* The index of the attr with this id, or -1. */
int perf_layout_attr(const struct perf_layout *layout, uint64_t id);

/* These three give false for a damaged record. */

bool perf_layout_sample(const struct perf_layout *layout, const struct cursor *record,
                        struct perf_sample *sample);

/* Takes one counter's reading from the sample's `values`. */
bool perf_layout_take_value(const struct perf_layout *layout, struct perf_sample *sample,
                            uint64_t *id, uint64_t *value);

/* Cuts off the fields that end a record other than a sample, and gives its time, or 0. */
bool perf_layout_take_trailer(const struct perf_layout *layout, struct cursor *body,
                              uint64_t *time);
