/* Between the model's processes and the agent. A datagram on their socket holds whole messages of
 * the wire, each padded to 8 bytes. WIRE_SAMPLES alone differs: the agent has yet to pack it. */
#pragma once

#include "mic_agent/model/settings.h"
#include "mic_agent/wire.h"

/* The tool's option: SOCKET,SESSION,NAME. The first two are descriptors, and the last is the
 * program's argv[0]. */
#define MODEL_OPTION "--micprof="

/* A file that every process of a recording maps. */
struct model_session {
    struct model_settings settings;
    uint64_t latest_ns; /* the furthest that any process has come */
};

enum {
    MODEL_START_NS = 100000, /* to the wire, time 0 is before the recording */
    MODEL_DATAGRAM_LIMIT = 16 << 10,
};

static inline uint32_t model_message_size(uint32_t body_size)
{
    return sizeof(struct wire_header) + (body_size + 7) / 8 * 8;
}

/* A PERF_RECORD_SAMPLE with IP, TID, TIME and ID, which is the number of the probe. */
struct model_sample {
    uint64_t header, address;
    int32_t pid, tid;
    uint64_t time, probe;
};

struct model_samples {
    int64_t cpu;
    struct model_sample samples[];
};
