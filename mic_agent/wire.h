/* The byte stream between agent and host.
 *
 * The agent opens with WIRE_GREETING. After that, each side sends messages: a header, the struct
 * that its type names, and a tail of bytes. Numbers are little-endian; errors are Linux's errno.
 */
#pragma once

#include <stdint.h>

#include "mic_agent/wire_bursts.h"

/* Host and agent ship together, so any change to this file changes the greeting. */
#define WIRE_GREETING "micprof agent 11\n"

enum {
    WIRE_MESSAGE_LIMIT = 4 << 20, /* bytes after the header; twice Linux's usual argument space */
    WIRE_CPU_LIMIT = 8192,
    WIRE_EVENT_LIMIT = 16,
    WIRE_COUNTER_LIMIT = 1024,
    WIRE_BUILD_ID_LIMIT = 20,
    WIRE_NAME_SIZE = 16,
    WIRE_ATTR_SIZE = 72, /* all that the card's kernel knows of perf_event_attr */
    WIRE_HOME_CPUS = 4,
    WIRE_SPARE_DESCRIPTORS = 24,   /* the fewest that the agent needs beside its counters */
    WIRE_OUTPUT_WINDOW = 4 << 20,  /* bytes of a stream that may be sent and not yet taken */
    WIRE_INPUT_WINDOW = 256 << 10, /* few, since signals queue behind them */
    WIRE_CHUNK_SIZE = 128 << 10,   /* at most */
    WIRE_NONE = -1,
};

struct wire_header {
    uint32_t type, size;
};

enum wire_type {
    /* From the host. A question, marked ?, gets a WIRE_ANSWER: unless said, an error or 0. */
    WIRE_PROBE = 1, /* ? wire_probe */
    WIRE_ACCESS,    /* ? a path: is something there? */
    WIRE_MODE,      /* ? a path; the answer is its st_mode, or a negated error */
    WIRE_FIND,      /* ? a program's name; the answer is a process of that name, or 0 */
    WIRE_CREATE,    /* ? wire_number: a new file's or folder's mode; its path */
    WIRE_APPEND,    /* bytes for that file */
    WIRE_CLOSE,     /* ? it is whole */
    WIRE_TIDY,      /* ? remove what was created, if unchanged; the answer is how many stay */
    WIRE_MODEL,     /* ? model_settings, the tool's path: the command is to run on the model */
    WIRE_FETCH,    /* wire_fetch, a path; answered by WIRE_CHUNKs or WIRE_LENT, then WIRE_FETCHED */
    WIRE_COUNTER,  /* wire_counter, then an int32_t for each of its CPUs, or one WIRE_NONE */
    WIRE_COMMAND,  /* wire_command, then NUL-ended words: its folder, variables and arguments */
    WIRE_START,    /* wire_start; answered by WIRE_STARTED or WIRE_FAILED */
    WIRE_SIGNAL,   /* wire_number: pass it to the command or, with none, stop recording */
    WIRE_VERDICT,  /* wire_verdict, in answer to WIRE_OFFLOADED */
    WIRE_REHEARSE, /* wire_number: a process, or 0 for the command; answered by WIRE_BURST */
    WIRE_VISIT,    /* wire_visit; answered by WIRE_BURST, unless the recording ends first */
    WIRE_CHUNK_TAKEN, /* for each one of a file that was not asked for plainly */
    WIRE_RETURNED,    /* the file that was lent has been read */

    /* From both, for a command whose standard streams are relayed */
    WIRE_STREAM = 48, /* wire_number: 0, 1 or 2; its next bytes, or none at its end */
    WIRE_TAKEN,       /* wire_taken */

    /* From the agent */
    WIRE_HELLO = 64, /* wire_hello */
    WIRE_ANSWER,     /* wire_number */
    WIRE_CHUNK,      /* bytes of the file being fetched */
    WIRE_FETCHED,    /* wire_number: the error, or 0 */
    WIRE_STARTED,    /* wire_started */
    WIRE_FAILED,     /* wire_failed */
    WIRE_OFFLOADED,  /* wire_offloaded */
    WIRE_LATE,       /* wire_late */
    WIRE_ORIGINS,    /* the offload daemon's table of where its files came from */
    WIRE_MAP,        /* wire_map, a path */
    WIRE_FORK,       /* wire_fork */
    WIRE_EXIT,       /* wire_exit */
    WIRE_NAME,       /* wire_name */
    WIRE_SAMPLES,    /* wire_number: the CPU; then packed samples, as in packing.h */
    WIRE_LOSS,       /* wire_loss */
    WIRE_RESCAN,     /* wire_rescan */
    WIRE_ROUND,      /* wire_round: every ring has been drained */
    WIRE_TOTAL,      /* wire_total */
    WIRE_INTERVAL,   /* wire_round: every counter has been read */
    WIRE_BURST,      /* wire_burst, its wire_vectors */
    WIRE_SHAPE,      /* wire_shape, a struct shape */
    WIRE_OBSTACLE,   /* wire_obstacle, a path */
    WIRE_DONE,       /* wire_number: the command's wait status. The counters have stopped. */
    WIRE_LENT,       /* the file's descriptor waits on the socket that the host writes to */
};

struct wire_number {
    int32_t value;
};

struct wire_hello {
    char node[72], release[72], machine[72];
    char cpu_vendor[12];
    uint32_t cpu_signature; /* CPUID leaf 1, EAX */
    uint32_t uid;
    uint32_t filtered; /* a seccomp filter is in force */
    uint32_t pid;
    uint64_t descriptor_limit, locked_limit; /* the hard ones */
};

/* Tries to open an event. */
struct wire_probe {
    uint8_t attr[WIRE_ATTR_SIZE];
    int32_t task; /* 0 for the agent, WIRE_NONE for a whole CPU */
    int32_t cpu;
};

enum wire_manner {
    WIRE_MANNER_PLAIN,
    WIRE_MANNER_PACED, /* so that samples wait behind little of it */
    WIRE_MANNER_LENT,  /* a host on the same machine reads it for itself */
};

/* A large file must have ended before the next one is asked for. */
struct wire_fetch {
    int32_t file; /* from wire_map, or WIRE_NONE for whatever is at the path now */
    uint32_t manner;
};

enum wire_role {
    WIRE_ROLE_SAMPLE,  /* writes to the ring of its CPU */
    WIRE_ROLE_COUNT,   /* is only read */
    WIRE_ROLE_FAMILY,  /* likewise, but the first task hands it down, and it is read as nobody's */
    WIRE_ROLE_GUARD,   /* never runs; keeps the kernel from swapping counters between threads */
    WIRE_ROLE_UNCLONE, /* a guard that is not inherited, so each later task needs it once */
};

/* An event to open on each of some CPUs. All that sample share one sample_type. */
struct wire_counter {
    uint8_t attr[WIRE_ATTR_SIZE];
    uint32_t role;
    int32_t event;  /* the host's number for it, or WIRE_NONE */
    int32_t leader; /* an earlier counter with the same CPUs, or WIRE_NONE */
    int32_t turn;   /* when it runs, or WIRE_NONE for always */
};

/* How the command's output or error stream reaches the host. */
enum wire_outlet { WIRE_OUTLET_PIPE, WIRE_OUTLET_TERMINAL, WIRE_OUTLET_WITH_OUTPUT };

struct wire_command {
    uint64_t stack_size; /* 0 leaves the limit as it is */
    uint32_t variable_count;
    uint16_t outlets[2]; /* used only where the link took the agent's own streams */
};

struct wire_taken {
    int32_t stream;
    int32_t count; /* of bytes; WIRE_NONE if the reader has gone */
};

/* Whose samples are wanted. */
enum wire_scope { WIRE_SCOPE_COMMAND, WIRE_SCOPE_PROCESS, WIRE_SCOPE_CPUS, WIRE_SCOPE_OFFLOAD };

/* What the counters are opened on. */
enum wire_method {
    WIRE_METHOD_INHERIT, /* each task and CPU; new tasks inherit them */
    WIRE_METHOD_CPUS,    /* whole CPUs; the agent drops what is outside the scope */
    WIRE_METHOD_THREADS, /* each thread, wherever it runs, as the agent finds it */
};

struct wire_start {
    uint32_t scope, method;
    int32_t pid; /* for WIRE_SCOPE_PROCESS */
    uint32_t ring_pages;
    uint32_t turns;
    uint32_t home_count; /* the CPUs that the agent moves to, once the command is forked */
    uint32_t home_cpus[WIRE_HOME_CPUS];
    uint32_t has_tracker; /* mappings are reported by a counter that takes no turns */
    uint32_t only_counts; /* no mappings are wanted, and turns are short */
    uint32_t interval_ms; /* between readings of all counters; 0 for none before the end */
    uint32_t may_rest;    /* the link takes no time, so rounds may be fewer while nothing starts */
};

struct wire_started {
    uint32_t ring_pages; /* fewer than asked for, if locked memory ran out */
    int32_t command_pid;
    uint32_t is_at_home;
};

/* The offload daemon has started a process for one on the host. */
struct wire_offloaded {
    int32_t pid, source_pid;
};

struct wire_verdict {
    int32_t pid;
    uint32_t is_wanted;
};

/* A thread that was born before its counters could be opened. */
struct wire_late {
    uint64_t late_ns; /* at most */
    int32_t tid;
    int32_t error; /* why it never got them, or 0 */
};

enum wire_step {
    WIRE_STEP_FORK,
    WIRE_STEP_THREADS,
    WIRE_STEP_DESCRIPTORS,
    WIRE_STEP_OPEN,
    WIRE_STEP_RING,
    WIRE_STEP_FOLDER,
    WIRE_STEP_STACK,
    WIRE_STEP_EXEC,
};

struct wire_failed {
    uint32_t step;
    int32_t error;
    int32_t event, cpu;     /* for WIRE_STEP_OPEN */
    uint64_t needed, limit; /* descriptors, or bytes of locked memory or stack */
};

/* Times are the kernel's, in ns; 0 for what was there before the recording. Whatever precedes a
 * sample is sent before it, but the records of different CPUs come in any order. */
struct wire_map {
    uint64_t time, start, size, offset;
    int32_t pid;
    int32_t file; /* equal for the same unchanged file; WIRE_NONE if it could not be opened */
    uint32_t build_id_size;
    uint8_t build_id[WIRE_BUILD_ID_LIMIT];
};

struct wire_fork {
    uint64_t time;
    int32_t pid, tid, parent_pid, parent_tid;
};

/* The card's kernel sends each twice. */
struct wire_exit {
    uint64_t time;
    int32_t pid, tid;
};

struct wire_name {
    uint64_t time;
    int32_t pid, tid;
    char name[WIRE_NAME_SIZE];
    uint64_t is_exec; /* never set by the card's kernel, which cannot tell */
};

struct wire_loss {
    uint64_t records; /* of any event */
    int32_t cpu;
    int32_t throttled_event; /* or WIRE_NONE */
    uint64_t unannounced;    /* the ring was full at the end, so more may be gone */
};

/* Records were lost, so mappings from /proc follow. Those that differ from what is known hold from
 * this time on. */
struct wire_rescan {
    uint64_t time;
};

struct wire_round {
    uint64_t elapsed_ns;
};

/* What a thread's gather has done on the model, since the last of these. */
struct wire_shape {
    uint64_t time, address;
    int32_t pid, tid;
    int64_t cpu;
};

enum wire_obstacle_kind {
    WIRE_OBSTACLE_AVX512,
    WIRE_OBSTACLE_K1OM,
    WIRE_OBSTACLE_THREADS,
    WIRE_OBSTACLE_INSTRUCTION, /* any other that is unknown; the program gets SIGILL */
};

/* What the model cannot run. */
struct wire_obstacle {
    uint64_t kind;
    uint64_t offset; /* of an instruction in its file */
};

/* Since the counter's last reading. The thread is the one that it was opened on, or WIRE_NONE. */
struct wire_total {
    uint64_t value, enabled_ns, running_ns;
    int32_t event, cpu, tid, unused;
};
