#include "kernels/card/calibrate/loops.h"

enum { ZMM_VALUES, ZMM_INDICES, ZMM_SUMS };
enum { K_UNREAD = 1 };

bool loop_has_vectors(void)
{
    return true;
}

#define GATHER(line)                                                                               \
    KNC_FILL_MASK(K_UNREAD);                                                                       \
    KNC_GATHER(ZMM_VALUES, line, ZMM_INDICES, K_UNREAD)

void loop_gather(struct walk *walk, uint64_t steps)
{
    const char *base = walk->base;
    uint64_t at = walk->at, mask = walk->mask;
    KNC_LOAD(ZMM_INDICES, &walk->indices);
    for (; steps; steps--, at = walk_next(at, mask)) {
        GATHER(base + at);
    }
    walk->at = at;
}

void loop_vector(struct walk *walk, uint64_t steps)
{
    char *base = walk->base;
    uint64_t at = walk->at, mask = walk->mask;
    for (; steps; steps--, at = walk_next(at, mask)) {
        KNC_LOAD(ZMM_VALUES, base + at);
        KNC_ADD(ZMM_VALUES, ZMM_VALUES, ZMM_VALUES);
        KNC_STORE(base + at, ZMM_VALUES);
    }
    walk->at = at;
}

void loop_lone_gather(struct walk *walk, uint64_t steps)
{
    KNC_ZERO(ZMM_INDICES);
    LOOP_LONE(walk, steps, line, GATHER(line), KNC_ADD(ZMM_SUMS, ZMM_SUMS, ZMM_VALUES));
}

void loop_lone_prefetch(struct walk *walk, uint64_t steps)
{
    LOOP_LONE(walk, steps, line, KNC_PREFETCH_TO_L1(line), );
}

void loop_lone_prefetch_l2(struct walk *walk, uint64_t steps)
{
    LOOP_LONE(walk, steps, line, KNC_PREFETCH_TO_L2(line), );
}
