/* What is to happen on the card. README.md has the language. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { KIND_LIMIT = 96, COUNTERS = 2, AGENT_PID = 3000, COMMAND_PID = 5000 };

/* The kinds of event that need no rate. */
enum { KIND_CLOCK, KIND_CYCLES, FIRST_RATED_KIND };

/* Something that can be counted. */
struct kind {
    bool is_software;
    uint64_t config;
};

struct image {
    const char *path;
    uint64_t loaded_ns;
    bool is_mapped;
    uint64_t start, size, offset, bias, entry; /* of its code, once it is mapped */
};

/* Where a sample can land. */
struct spot {
    uint64_t address; /* as in the ELF file */
    unsigned image;
};

/* Times count from the program's exec. */
struct thread_plan {
    uint64_t from_ns, until_ns;
    int cpu;
    bool sleeps;
    double rates[KIND_LIMIT]; /* a second */
};

struct program {
    int pid, parent_pid, uid, exit_status;
    uint64_t starts_ns, lasts_ns, migration_ns;
    GArray *images; /* the first is the executable */
    GArray *threads;
    GArray *spots[KIND_LIMIT], *other_spots; /* each as often as its weight says */
    GString *environment;
    const char *awaited_file;
    const char *given, *output; /* of a variant of the command; the second may be NULL */
};

struct scenario {
    double cores, uid, paranoid, mlock_kb, max_sample_rate, soft_descriptors, hard_descriptors,
        memlock_kb, mhz, link_rate, skew_ms, jitter, ipi_us, speed, seed, busy, rival, last_pid;
    double gains[COUNTERS];
    bool never_overflows[COUNTERS], overflows_only_alone[COUNTERS];
    uint64_t stall_from_ns, stall_until_ns;
    struct kind kinds[KIND_LIMIT];
    unsigned kind_count, rated_kind_count;
    GPtrArray *programs; /* the first is the launched command's */
    GPtrArray *variants; /* struct program */
    GHashTable *files;
};

void scenario_read(struct scenario *scenario, const char *text);

/* Adds the kind if it is new. */
unsigned scenario_kind(struct scenario *scenario, struct kind kind);

/* As a scenario writes it. The caller frees it. */
char *scenario_kind_name(struct kind kind);

/* One with a single thread, which does not run. */
struct program *scenario_sleeper(int pid, int uid, const char *path);
