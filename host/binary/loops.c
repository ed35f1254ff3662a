/* All of this goes by basic blocks. */
#include "host/binary/loops.h"

#include "host/base/once.h"

/* When a depth-first walk entered and left a block, and what the search for bodies notes of it. */
struct visit {
    uint32_t entered, left;
    uint32_t next_successor;
    uint32_t last_head;  /* of the last body that it was put in, plus 1 */
    uint32_t loop_size;  /* in instructions, of the smallest loop that holds it */
    bool is_returned_to; /* from below it in the walk */
};

static uint32_t last_of(const struct code *code, uint32_t block)
{
    return code->blocks[block + 1].first - 1;
}

static struct visit *walk(const struct code *code, uint32_t *stack)
{
    struct visit *visits = g_new0(struct visit, code->block_count);
    uint32_t clock = 0;
    for (uint32_t root = 0; root < code->block_count; root++) {
        uint32_t depth = 0;
        if (!visits[root].entered) {
            stack[depth++] = root;
            visits[root].entered = ++clock;
        }
        while (depth) {
            struct visit *visit = &visits[stack[depth - 1]];
            const struct basic_block *block = &code->blocks[stack[depth - 1]];
            uint32_t edge = block->successors + visit->next_successor++;
            if (edge == block[1].successors) {
                visit->left = ++clock;
                depth--;
                continue;
            }
            uint32_t next = code->insns[code->neighbours[edge]].block;
            if (!visits[next].entered) {
                stack[depth++] = next;
                visits[next].entered = ++clock;
            } else if (!visits[next].left) {
                visits[next].is_returned_to = true;
            }
        }
    }
    return visits;
}

static bool is_below(const struct visit *visits, uint32_t block, uint32_t head)
{
    return visits[block].entered >= visits[head].entered && visits[block].left <= visits[head].left;
}

/* A loop's body is what leads back to its head from below it in the walk. Returns its size. */
static uint32_t find_body(const struct code *code, struct visit *visits, uint32_t head,
                          uint32_t *body)
{
    uint32_t count = 1, start = code->blocks[head].first;
    bool is_loop = false;
    body[0] = head;
    visits[head].last_head = head + 1;
    for (uint32_t next = 0; next < count; next++) {
        const struct basic_block *block = &code->blocks[body[next]];
        for (uint32_t edge = block->predecessors; edge < block[1].predecessors; edge++) {
            const struct insn *from = &code->insns[code->neighbours[edge]];
            if (!is_below(visits, from->block, head))
                continue;
            bool repeats_gather =
                next == 0 && from != &code->insns[start] && from->site == code->insns[start].site;
            is_loop |= !repeats_gather;
            if (!repeats_gather && visits[from->block].last_head != head + 1) {
                visits[from->block].last_head = head + 1;
                body[count++] = from->block;
            }
        }
    }
    return is_loop ? count : 0;
}

/* Returns how many instructions the loop has. */
static uint32_t mark_body(const struct code *code, const uint32_t *body, uint32_t count,
                          struct visit *visits, struct loop *loops)
{
    uint64_t varying = 0;
    uint32_t size = 0;
    for (const uint32_t *block = body; block < body + count; block++)
        for (uint32_t i = code->blocks[*block].first; i <= last_of(code, *block); i++, size++)
            varying |= code->insns[i].flow == FLOW_CALL ? ~REGISTERS_KEPT_BY_CALLS
                                                        : insn_registers(&code->insns[i])->writes;
    for (const uint32_t *block = body; block < body + count; block++) {
        struct loop *loop = &loops[*block];
        if (!loop->depth || size < visits[*block].loop_size) {
            loop->head = code->blocks[body[0]].first;
            visits[*block].loop_size = size;
        }
        /* An inner loop changes a part of what an outer one does. */
        loop->varying = loop->depth ? loop->varying & varying : varying;
        loop->depth += loop->depth < UINT8_MAX;
        loop->is_head |= block == body;
    }
    return size;
}

static struct loop *find_loops(const struct code *code)
{
    enum { NESTING_LIMIT = 64 }; /* on average; past it the work would grow with the square */
    struct loop *loops = g_new0(struct loop, code->block_count);
    g_autofree uint32_t *blocks = g_new(uint32_t, code->block_count);
    g_autofree struct visit *visits = walk(code, blocks);
    uint64_t marked = 0;
    for (uint32_t head = 0; head < code->block_count && marked / NESTING_LIMIT < code->count;
         head++)
        if (visits[head].is_returned_to)
            marked += mark_body(code, blocks, find_body(code, visits, head, blocks), visits, loops);
    return loops;
}

struct loop loop_around(const struct code *code, uint32_t index)
{
    const struct loop *loops = ONCE(&((struct code *)code)->loops, find_loops(code), g_free);
    struct loop loop = loops[code->insns[index].block];
    loop.is_head &= code->insns[index].starts_block;
    return loop;
}
