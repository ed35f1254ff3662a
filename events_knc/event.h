/* An event that a processor can count, and the processor itself. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Every error of events_knc is the user's wrong choice of events. */
#define EVENT_ERROR g_quark_from_static_string("micprof-event")
enum { EVENT_ERROR_USAGE = 2 };

enum { CORE_TYPE_LIMIT = 4 };

/* One kind of core with a PMU of its own. A hybrid processor has several. */
struct core_type {
    char name[32];      /* the kernel's: "cpu", "cpu_core", "cpu_atom", "cpu_lowpower" */
    uint32_t perf_type; /* from /sys/bus/event_source/devices/NAME/type */
};

struct processor {
    char vendor[16];        /* as CPUID gives it */
    unsigned family, model; /* with their extended parts, as in /proc/cpuinfo */
    bool has_pmu;
    unsigned core_type_count; /* at least 1 */
    struct core_type core_types[CORE_TYPE_LIMIT];
};

/* Captures store the values of the next three enums: add new ones at the end. */

enum event_source { SOURCE_PMU, SOURCE_TIMER, SOURCE_SOFTWARE, SOURCE_MODEL, SOURCE_IMPORT };

enum event_scope {
    SCOPE_THREAD,
    SCOPE_CORE,    /* all threads of a core read the same count */
    SCOPE_UNKNOWN, /* no thread issues it; nobody has published how it is counted */
};

/* Which instructions can cause the event. */
enum event_cause {
    CAUSE_ANY,      /* time, cycles, instructions */
    CAUSE_READ,     /* data reads, with software prefetches */
    CAUSE_WRITE,    /* data writes */
    CAUSE_ACCESS,   /* data reads and writes */
    CAUSE_PREFETCH, /* software prefetches */
    CAUSE_GATHER,   /* gathers and scatters */
    CAUSE_CODE,     /* instruction fetches */
    CAUSE_BRANCH,
};

/* The fields of perf_event_attr that select the event on one core type. */
struct event_code {
    bool available;
    uint32_t type;
    uint64_t config, config1;
};

struct event {
    char *name; /* in its own spelling, with the modifiers that were asked for */
    char *description;
    const char *knc_name; /* the card's own event that it counts, however it was named; or NULL */
    enum event_source source;
    enum event_scope scope;
    enum event_cause cause;
    unsigned counters;       /* KNC: a bit for each counter that may count it. Otherwise 0. */
    uint64_t default_period; /* 1, or a prime so that it cannot beat with a loop */
    bool user, kernel;       /* the modes that it counts in */
    bool exact;              /* the kernel reports the causing instruction, as for page faults */
    bool may_be_precise;     /* worth asking the hardware for precise samples */
    bool sampled;            /* false: only counted, beside the sampled events */
    struct event_code codes[CORE_TYPE_LIMIT]; /* in the order of the processor's core types */
};

void event_free(struct event *event);

/* A Knights Corner card, for use on any machine. */
const struct processor *processor_knc(void);
bool processor_is_knc(const struct processor *processor);

const char *event_source_name(enum event_source source);
const char *event_scope_name(enum event_scope scope);

/* Whether any of the words, which stand between spaces, is a part of the name. Case matters. */
bool event_name_holds(const char *name, const char *words);
