#include "host/calibrate/answers.h"

#define ANSWERS(...) ((const struct answer[]){__VA_ARGS__, {0}})
#define READ_FILL "L2_DATA_READ_MISS_MEM_FILL"

/* The chase is 16 reads, a subtraction and a jump. */
#define CHASE_INSTRUCTIONS (18.0 / 16)
#define CHASE_BRANCHES (1.0 / 16)

static const struct question card_questions[] = {
    {"read", LEVEL_L1, 0, "reads that hit L1",
     ANSWERS({"INSTRUCTIONS_EXECUTED", CHASE_INSTRUCTIONS}, {"DATA_READ", 1},
             {"BRANCHES", CHASE_BRANCHES}, {"DATA_READ_OR_WRITE", 1}, {"DATA_READ_MISS", 0},
             {"DATA_WRITE", 0})},
    {"read", LEVEL_L2, 0, "reads that hit L2",
     ANSWERS({"DATA_READ_MISS", 1}, {"DATA_READ_MISS_OR_WRITE_MISS", 1}, {"L2_READ_MISS", 0},
             {"L2_READ_HIT_M", 1, .plus = "L2_READ_HIT_E"}, {"CODE_CACHE_MISS", 0})},
    {"read", LEVEL_MEMORY, 0, "reads from memory",
     ANSWERS({READ_FILL, 1}, {"L2_READ_MISS", 1}, {"L2_DATA_READ_MISS_CACHE_FILL", 0},
             {"L2_CODE_READ_MISS_MEM_FILL", 0}, {"DATA_READ_MISS", 1})},
    {"read", LEVEL_REMOTE, 0, "reads from another core",
     ANSWERS({"L2_DATA_READ_MISS_CACHE_FILL", 1}, {READ_FILL, 0})},
    {"read-small-pages", LEVEL_MEMORY, 0, "reads all over 4 KiB pages",
     ANSWERS({"DATA_PAGE_WALK", 1})},
    {"stream", LEVEL_MEMORY, 0, "reads in order", ANSWERS({READ_FILL, 1, .plus = "HWP_L2MISS"})},
    {"write", LEVEL_L1, 0, "writes that hit L1",
     ANSWERS({"DATA_WRITE", 1}, {"DATA_WRITE_MISS", 0})},
    {"write", LEVEL_L2, 0, "writes that hit L2",
     ANSWERS({"L2_WRITE_HIT", 1}, {"DATA_WRITE_MISS", 1}, {"DATA_CACHE_LINES_WRITTEN_BACK", 1},
             {"DATA_READ_MISS_OR_WRITE_MISS", 1})},
    {"write", LEVEL_MEMORY, 0, "writes to memory",
     ANSWERS({"L2_DATA_WRITE_MISS_MEM_FILL", 1}, {"L2_VICTIM_REQ_WITH_DATA", 1}, {READ_FILL, 0},
             {"DATA_READ_MISS", 0})},

    /* Each of the two cores takes every line from the other. */
    {"write", LEVEL_REMOTE, 0, "writes to another core's lines",
     ANSWERS({"L2_DATA_WRITE_MISS_CACHE_FILL", 2})},
    {"code", LEVEL_L2, 0, "code fetches from L2",
     ANSWERS({"CODE_CACHE_MISS", 1}, {"DATA_READ_MISS", 0})},
    {"code", LEVEL_MEMORY, 0, "code fetches from memory",
     ANSWERS({"L2_CODE_READ_MISS_MEM_FILL", 1}, {READ_FILL, 0})},
    {"lone-prefetch", LEVEL_MEMORY, 0, "software prefetches into L1",
     ANSWERS({READ_FILL, 1, .is_aside = true}, {"L1_DATA_PF1", 1}, {"L1_DATA_PF1_MISS", 1},
             {"L2_DATA_PF1_MISS", 1}, {"DATA_READ", 0}, {"DATA_READ_MISS", 0},
             {"DATA_READ_MISS_OR_WRITE_MISS", 0})},
    {"lone-prefetch-l2", LEVEL_MEMORY, 0, "software prefetches into L2",
     ANSWERS({"L2_DATA_PF2", 1}, {"L2_DATA_PF2_MISS", 1}, {"L1_DATA_PF2", 1}, {"L1_DATA_PF1", 0})},
    {"gather", LEVEL_MEMORY, 4, "gathers of 4 lines from memory", ANSWERS({READ_FILL, 4})},

    /* A load, an addition and a store, of 16 lanes each. */
    {"vector", LEVEL_L2, 0, "vector updates in L2",
     ANSWERS({"VPU_INSTRUCTIONS_EXECUTED", 3}, {"VPU_ELEMENTS_ACTIVE", 48}, {"VPU_DATA_READ", 1},
             {"VPU_DATA_READ_MISS", 1}, {"VPU_DATA_WRITE", 1})},
    {0},
};

static const struct question generic_questions[] = {
    {"read", LEVEL_L1, 0, "reads that hit L1",
     ANSWERS({"instructions", CHASE_INSTRUCTIONS}, {"branches", CHASE_BRANCHES},
             {"L1-dcache-loads", 1}, {"L1-dcache-load-misses", 0})},
    {"read", LEVEL_L2, 0, "reads that hit L2", ANSWERS({"L1-dcache-load-misses", 1})},
    {"read", LEVEL_MEMORY, 0, "reads from memory",
     ANSWERS({ANSWER_FILL_EVENT, 1}, {"cache-misses", 1}, {"LLC-load-misses", 1})},
    {"write", LEVEL_L1, 0, "writes that hit L1", ANSWERS({"L1-dcache-stores", 1})},
    {"write", LEVEL_MEMORY, 0, "writes to memory", ANSWERS({"LLC-store-misses", 1})},
    {"code", LEVEL_L2, 0, "code fetches from L2", ANSWERS({"L1-icache-load-misses", 1})},
    {"lone-prefetch", LEVEL_MEMORY, 0, "software prefetches", ANSWERS({ANSWER_FILL_EVENT, 0})},
    {0},
};

const struct question *answers_for(bool is_card)
{
    return is_card ? card_questions : generic_questions;
}
