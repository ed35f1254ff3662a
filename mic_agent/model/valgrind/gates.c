#include "mic_agent/model/valgrind/gates.h"

#include "mic_agent/model/valgrind/calls.h"
#include "mic_agent/model/valgrind/marks.h"
#include "mic_agent/model/valgrind/report.h"
#include "mic_agent/model/valgrind/turns.h"

static void leave_if(IRSB *block, IRTemp verdict, enum verdict wanted, Addr target)
{
    addStmtToIRSB(block,
                  IRStmt_Exit(IRExpr_Binop(Iop_CmpEQ64, IRExpr_RdTmp(verdict), ir_number(wanted)),
                              Ijk_Yield, IRConst_U64(target),
                              offsetof(VexGuestAMD64State, guest_RIP)));
}

static uint64_t judge_atomic(void)
{
    return turns_wait_at_atomic() ? VERDICT_WAIT : VERDICT_GO;
}

void gate_atomic(IRSB *block, Addr address)
{
    IRTemp verdict = newIRTemp(block->tyenv, Ity_I64);
    addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_1_N(verdict, 0, "judge_atomic", judge_atomic,
                                                        mkIRExprVec_0())));
    leave_if(block, verdict, VERDICT_WAIT, address);
}

void gate_pause(IRSB *block)
{
    addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_0_N(0, "turns_note_pause", turns_note_pause,
                                                        mkIRExprVec_0())));
}

static uint64_t judge_system_call(VexGuestAMD64State *registers)
{
    return calls_judge(registers);
}

void gate_system_call(IRSB *block, Addr address, Addr next)
{
    IRTemp verdict = newIRTemp(block->tyenv, Ity_I64);
    IRDirty *call = unsafeIRDirty_1_N(verdict, 0, "judge_system_call", judge_system_call,
                                      mkIRExprVec_1(IRExpr_GSPTR()));
    call->nFxState = 1;
    VG_(memset)(call->fxState, 0, sizeof call->fxState);
    call->fxState[0].fx = Ifx_Modify;
    call->fxState[0].offset = offsetof(VexGuestAMD64State, guest_RAX);
    call->fxState[0].size = 16 * sizeof(ULong);
    addStmtToIRSB(block, IRStmt_Dirty(call));
    leave_if(block, verdict, VERDICT_WAIT, address);
    leave_if(block, verdict, VERDICT_DONE, next);
}

/* AVX-512 ends the process here: a handler of SIGILL would only bury the reason in a backtrace. */
static void meet_unknown(uint64_t address, uint64_t is_avx512)
{
    report_obstacle(is_avx512 ? WIRE_OBSTACLE_AVX512 : WIRE_OBSTACLE_INSTRUCTION, address, NULL);
    if (is_avx512)
        turns_give_up();
}

void gate_unknown(IRSB *block, Addr address, bool is_avx512)
{
    IRExpr **arguments = mkIRExprVec_2(ir_number(address), ir_number(is_avx512));
    addStmtToIRSB(block,
                  IRStmt_Dirty(unsafeIRDirty_0_N(0, "meet_unknown", meet_unknown, arguments)));
}
