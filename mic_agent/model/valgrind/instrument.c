#include "mic_agent/model/valgrind/instrument.h"

#include <pub_tool_deduppoolalloc.h>

#include "mic_agent/model/card.h"
#include "mic_agent/model/valgrind/marks.h"

enum { SHADOW = sizeof(VexGuestAMD64State), SEGMENT_LIMIT = 512, POOL_SIZE = 1 << 20 };

/* The segment that is being built, with room for its steps and then its instructions. */
static union {
    struct segment segment;
    uint8_t room[sizeof(struct segment) + 2 * SEGMENT_LIMIT * sizeof(struct step)];
} draft;
static uint64_t draft_instructions[UINT8_MAX];

struct builder {
    IRSB *block;
    IRExpr *cursor;          /* where the block's trace starts */
    unsigned words, written; /* from there: the start of this segment, and its end so far */
    uint64_t address;        /* of the current instruction */
    unsigned length;
    bool is_uncounted;
    uint32_t line; /* fetched last */
};

static void write_word(struct builder *builder, unsigned place, IRExpr *word)
{
    tl_assert(place < BLOCK_WORD_LIMIT);
    IRExpr *address =
        ir_hold(builder->block, Ity_I64,
                IRExpr_Binop(Iop_Add64, builder->cursor, ir_number(place * sizeof(uint64_t))));
    addStmtToIRSB(builder->block, IRStmt_Store(Iend_LE, address, word));
}

static struct step *add_step(struct builder *builder, enum step_kind kind)
{
    struct segment *segment = &draft.segment;
    tl_assert(segment->step_count < SEGMENT_LIMIT);
    struct step *step = VG_(memset)(&segment->steps[segment->step_count++], 0, sizeof *step);
    step->instruction = builder->address;
    step->kind = kind;
    step->begun = (uint8_t)segment->instruction_count;
    return step;
}

/* This waits for the instruction's first effect, since its gate may yet send it away. */
static void count_instruction(struct builder *builder)
{
    if (!builder->is_uncounted)
        return;
    builder->is_uncounted = false;
    struct segment *segment = &draft.segment;
    tl_assert(segment->instruction_count < UINT8_MAX);
    draft_instructions[segment->instruction_count++] = builder->address;
    uint32_t last = line_of(builder->address + builder->length - 1);
    for (uint32_t line = line_of(builder->address); line <= last && line; line++) {
        if (line != builder->line)
            add_step(builder, STEP_FETCH)->line = line;
        builder->line = line;
    }
}

/* Traces may point to a segment after its code is gone, so they are kept, but equal ones once. */
static const struct segment *keep_segment(void)
{
    static DedupPoolAlloc *pool;
    if (!pool)
        pool = VG_(newDedupPA)(POOL_SIZE, sizeof(uint64_t), VG_(malloc), "micprof", VG_(free));
    struct segment *segment = &draft.segment;
    char *instructions = (char *)(segment->steps + segment->step_count);
    size_t size = segment->instruction_count * sizeof(uint64_t);
    VG_(memcpy)(instructions, draft_instructions, size);
    return VG_(allocEltDedupPA)(pool, instructions + size - (char *)segment, segment);
}

static void end_segment(struct builder *builder)
{
    struct segment *segment = &draft.segment;
    if (!segment->instruction_count && !segment->step_count)
        return;
    write_word(builder, builder->words, ir_number((uintptr_t)keep_segment()));
    IRExpr *end =
        IRExpr_Binop(Iop_Add64, builder->cursor, ir_number(builder->written * sizeof(uint64_t)));
    end = ir_hold(builder->block, Ity_I64, end);
    addStmtToIRSB(builder->block, IRStmt_Put(SHADOW + SHADOW_CURSOR, end));
    builder->words = builder->written++;
    *segment = (struct segment){0};
}

static void check_room(struct builder *builder)
{
    IRSB *block = builder->block;
    builder->cursor = ir_hold(block, Ity_I64, IRExpr_Get(SHADOW + SHADOW_CURSOR, Ity_I64));
    IRExpr *limit = ir_hold(block, Ity_I64, IRExpr_Get(SHADOW + SHADOW_LIMIT, Ity_I64));
    IRExpr *is_full = ir_hold(block, Ity_I1, IRExpr_Binop(Iop_CmpLE64U, limit, builder->cursor));
    addStmtToIRSB(block, IRStmt_Exit(is_full, Ijk_Yield, IRConst_U64(builder->address),
                                     offsetof(VexGuestAMD64State, guest_RIP)));
}

static void take_mark(struct builder *builder, union mark mark, IRExpr *address)
{
    count_instruction(builder);
    if (mark.kind == STEP_FETCH)
        return;
    struct segment *segment = &draft.segment;
    struct step *step = mark.is_later_lane ? &segment->steps[segment->step_count - 1]
                                           : add_step(builder, mark.kind);
    step->size = mark.size;
    step->lanes++;
    segment->address_count++;
    write_word(builder, builder->written++, address);
}

static void take_statement(struct builder *builder, IRStmt *statement)
{
    if (statement->tag == Ist_IMark) {
        count_instruction(builder);
        builder->address = statement->Ist.IMark.addr;
        builder->length = statement->Ist.IMark.len;
        builder->is_uncounted = builder->length > 0;
        if (!builder->cursor)
            check_room(builder);
    } else if (statement->tag == Ist_Exit) {
        if (statement->Ist.Exit.jk != Ijk_Yield ||
            statement->Ist.Exit.dst->Ico.U64 != builder->address)
            count_instruction(builder);
        end_segment(builder);
    } else if (statement->tag == Ist_Store && statement->Ist.Store.addr->tag == Iex_Const) {
        union mark mark = {statement->Ist.Store.addr->Iex.Const.con->Ico.U64};
        if (mark.magic == MARK_MAGIC) {
            take_mark(builder, mark, statement->Ist.Store.data);
            return;
        }
    }
    addStmtToIRSB(builder->block, statement);
}

IRSB *instrument_block(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                       const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                       IRType host_word)
{
    struct builder builder = {deepCopyIRSBExceptStmts(block), .written = 1};
    for (int i = 0; i < block->stmts_used; i++)
        take_statement(&builder, block->stmts[i]);
    count_instruction(&builder);
    end_segment(&builder);
    return builder.block;
}
