/* Hands the mappings, forks, exits and names of a perf.data to an assembler. */
#pragma once

#include "host/capture/assembler.h"
#include "host/import/perf_records.h"

struct perf_tasks;

/* Borrows the assembler. */
struct perf_tasks *perf_tasks_new(const struct perf_file *file, struct assembler *assembler);
void perf_tasks_free(struct perf_tasks *tasks);
DEFINE_AUTO(perf_tasks)

bool perf_tasks_wants(uint32_t record_type);

/* Takes such a record, without its trailer. False if it is damaged. */
bool perf_tasks_add(struct perf_tasks *tasks, struct perf_record *record, uint64_t time);

/* The inode of a file that the assembler reports, or 0. */
uint64_t perf_tasks_inode(const struct perf_tasks *tasks, const struct mapped_file *file);
