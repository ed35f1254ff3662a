/* The samples that a capture lacks: lost while recording, damaged since, or never written. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

struct loss {
    uint64_t samples; /* those in damaged frames too */
    bool is_estimate;
    bool may_be_more; /* a ring was full at the end, and no total tells for how long */
};

/* Of the whole run. */
struct loss gaps_loss(const struct profile *profile);

/* Adds the warnings of one merged input, and returns its loss. */
struct loss gaps_warn(const struct profile *profile, unsigned member, struct table *table);

/* What the samples can be checked against: 0, where the counter saw other processes too. */
uint64_t gaps_own_count(const struct capture *capture, uint32_t event);
