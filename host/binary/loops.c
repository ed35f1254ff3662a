#include "host/binary/loops.h"

/* When a depth-first walk entered and left each instruction; 0 if it never got there. */
struct visit {
    uint32_t entered, left;
    uint32_t next_successor;
};

static struct visit *walk(const struct code *code)
{
    struct visit *visits = g_new0(struct visit, code->count);
    g_autofree uint32_t *stack = g_new(uint32_t, code->count);
    uint32_t clock = 0;
    for (uint32_t root = 0; root < code->count; root++) {
        uint32_t depth = 0;
        if (!visits[root].entered) {
            stack[depth++] = root;
            visits[root].entered = ++clock;
        }
        while (depth) {
            struct visit *visit = &visits[stack[depth - 1]];
            struct index_list after = code_successors(code, stack[depth - 1]);
            if (visit->next_successor == after.count) {
                visit->left = ++clock;
                depth--;
            } else if (!visits[after.indices[visit->next_successor++]].entered) {
                stack[depth++] = after.indices[visit->next_successor - 1];
                visits[stack[depth - 1]].entered = ++clock;
            }
        }
    }
    return visits;
}

static bool is_below(const struct visit *visits, uint32_t index, uint32_t head)
{
    return visits[index].entered >= visits[head].entered && visits[index].left <= visits[head].left;
}

/* A loop's body is what leads back to its head from below it in the walk. Returns its size. */
static uint32_t find_body(const struct code *code, const struct visit *visits, uint32_t head,
                          uint32_t *body, uint32_t *last_head)
{
    uint32_t count = 1;
    bool is_loop = false;
    body[0] = head;
    last_head[head] = head + 1;
    for (uint32_t next = 0; next < count; next++) {
        struct index_list before = code_predecessors(code, body[next]);
        for (const uint32_t *from = before.indices; from < before.indices + before.count; from++) {
            bool repeats_gather =
                next == 0 && *from != head && code->insns[*from].site == code->insns[head].site;
            if (!is_below(visits, *from, head) || repeats_gather)
                continue;
            is_loop = true;
            if (last_head[*from] != head + 1) {
                last_head[*from] = head + 1;
                body[count++] = *from;
            }
        }
    }
    return is_loop ? count : 0;
}

static uint64_t written_by(const struct code *code, const uint32_t *body, uint32_t size)
{
    uint64_t written = 0;
    for (const uint32_t *index = body; index < body + size; index++)
        written |= code->insns[*index].flow == FLOW_CALL ? ~REGISTERS_KEPT_BY_CALLS
                                                         : code->insns[*index].registers->writes;
    return written;
}

struct loops *loops_find(const struct code *code)
{
    enum { NESTING_LIMIT = 64 }; /* on average; past it the work would grow with the square */
    struct loops *loops = g_new(struct loops, 1);
    *loops = (struct loops){g_new0(uint8_t, code->count), g_new0(uint64_t, code->count),
                            g_new0(bool, code->count), g_new0(uint32_t, code->count)};
    g_autofree uint32_t *sizes = g_new0(uint32_t, code->count); /* by head */
    g_autofree struct visit *visits = walk(code);
    g_autofree uint32_t *body = g_new(uint32_t, code->count);
    g_autofree uint32_t *last_head = g_new0(uint32_t, code->count);
    uint64_t marked = 0;
    for (uint32_t head = 0; head < code->count && marked / NESTING_LIMIT < code->count; head++) {
        uint32_t size = find_body(code, visits, head, body, last_head);
        loops->is_head[head] = size > 0;
        sizes[head] = size;
        uint64_t varying = written_by(code, body, size);
        for (const uint32_t *index = body; index < body + size; index++) {
            if (!loops->depths[*index] || size < sizes[loops->heads[*index]])
                loops->heads[*index] = head;
            /* An inner loop changes a part of what an outer one does. */
            loops->varying[*index] =
                loops->depths[*index] ? loops->varying[*index] & varying : varying;
            loops->depths[*index] += loops->depths[*index] < UINT8_MAX;
        }
        marked += size;
    }
    return loops;
}

void loops_free(struct loops *loops)
{
    if (!loops)
        return;
    g_free(loops->depths);
    g_free(loops->varying);
    g_free(loops->is_head);
    g_free(loops->heads);
    g_free(loops);
}
