/* The events that the model counts, under their KNC names. */
#pragma once

/* Each _CACHE_FILL event comes right after its _MEM_FILL. */
#define MODEL_EVENTS(EVENT)                                                                        \
    EVENT(INSTRUCTIONS_EXECUTED)                                                                   \
    EVENT(DATA_READ)                                                                               \
    EVENT(DATA_WRITE)                                                                              \
    EVENT(DATA_READ_OR_WRITE)                                                                      \
    EVENT(DATA_PAGE_WALK)                                                                          \
    EVENT(LONG_DATA_PAGE_WALK)                                                                     \
    EVENT(DATA_READ_MISS)                                                                          \
    EVENT(DATA_WRITE_MISS)                                                                         \
    EVENT(DATA_READ_MISS_OR_WRITE_MISS)                                                            \
    EVENT(CODE_CACHE_MISS)                                                                         \
    EVENT(L2_DATA_READ_MISS_MEM_FILL)                                                              \
    EVENT(L2_DATA_READ_MISS_CACHE_FILL)                                                            \
    EVENT(L2_DATA_WRITE_MISS_MEM_FILL)                                                             \
    EVENT(L2_DATA_WRITE_MISS_CACHE_FILL)                                                           \
    EVENT(L2_CODE_READ_MISS_MEM_FILL)                                                              \
    EVENT(L2_CODE_READ_MISS_CACHE_FILL)                                                            \
    EVENT(L2_VICTIM_REQ_WITH_DATA)                                                                 \
    EVENT(SNP_HITM_L2)                                                                             \
    EVENT(HWP_L2MISS)                                                                              \
    EVENT(L1_DATA_PF1)                                                                             \
    EVENT(L1_DATA_PF1_MISS)                                                                        \
    EVENT(L2_DATA_PF1_MISS)                                                                        \
    EVENT(L1_DATA_PF2)                                                                             \
    EVENT(L2_DATA_PF2)                                                                             \
    EVENT(L2_DATA_PF2_MISS)

#define MODEL_COUNT_NAME(name) COUNT_##name,
enum model_count { MODEL_EVENTS(MODEL_COUNT_NAME) COUNT_LIMIT };

/* From the one to the other, they count accesses rather than lines. */
enum {
    FIRST_ACCESS_COUNT = COUNT_DATA_READ,
    LAST_ACCESS_COUNT = COUNT_L2_DATA_WRITE_MISS_CACHE_FILL
};

/* These take work at every access, hit or miss, so they are kept only where they are asked for. */
static inline int model_count_needs_hits(enum model_count count)
{
    return count >= COUNT_DATA_READ && count <= COUNT_LONG_DATA_PAGE_WALK;
}
