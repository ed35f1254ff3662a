/* The first half of the instrumentation, which marks each instruction as Valgrind decodes it. A
 * tool is shown the code only after the optimiser has dropped prefetches and loads with unused
 * results.
 *
 * A mark is a store of an access's address, to a constant that no program could store to. */
#pragma once

#include "mic_agent/model/trace.h"
#include "mic_agent/model/valgrind/core.h"

union mark {
    uint64_t constant;
    struct {
        uint32_t size;
        uint8_t kind;       /* enum step_kind; STEP_FETCH stands for no access at all */
        bool is_later_lane; /* of the step before it */
        uint16_t magic;
    };
};

enum { MARK_MAGIC = 0xa11c };

static inline IRExpr *ir_number(uint64_t number)
{
    return IRExpr_Const(IRConst_U64(number));
}

/* Appends the computation, and returns a temporary that holds its result. */
static inline IRExpr *ir_hold(IRSB *block, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(block->tyenv, type);
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}
