/* Makes one image of those in several captures that have the same content. */
#pragma once

#include "host/capture/capture.h"

/* A key for a number that only means something in its own capture. */
static inline uint64_t member_key(unsigned member, uint32_t id)
{
    return (uint64_t)member << 32 | id;
}

/* Gives `merged` the images of the members, and takes over those that are open. `numbers` gets each
 * one's new number, a uint32_t, by the member_key of its old one. */
void merge_images(const GPtrArray *members, struct capture *merged, struct numbering *numbers);
