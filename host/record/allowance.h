/* Bounds what an agent can make the host remember. */
#pragma once

#include "host/record/session.h"

enum {
    ALLOWANCE_ID_LIMIT = 1 << 22, /* of a process or thread, as in Linux */
    ALLOWANCE_CHANGES = 1 << 23,  /* mappings, forks, exits and names */
    ALLOWANCE_PATH_BYTES = 1 << 29,
};

#define ALLOWANCE_ID_EXCESS "an id of a process or thread that is not within 0 to 4,194,304"

/* What has been used. Start it zeroed. */
struct allowance {
    uint64_t changes, path_bytes;
};

static inline bool allowance_is_id(int64_t id)
{
    return id >= WIRE_NONE && id <= ALLOWANCE_ID_LIMIT;
}

/* Fails, with the limit, for a message that is past one. */
bool allowance_take(struct allowance *used, const struct message *message, GError **error);
