#include "mic_agent/model/valgrind/marks.h"

#include "mic_agent/model/valgrind/gates.h"
#include "mic_agent/model/x86.h"

/* Valgrind's own DisResult, since its version 3.16. */
struct decoded {
    UInt length, what_next, hint;
    IRJumpKind jump;
};

typedef struct decoded decoder(IRSB *block, const UChar *code, Long offset, Addr address,
                               VexArch arch, const VexArchInfo *info, const VexAbiInfo *abi,
                               VexEndness order, Bool complains);
decoder WRAP(disInstr_AMD64), REAL(disInstr_AMD64);

enum { ACCESS_LIMIT = 16, STATEMENT_LIMIT = 1024 };

/* Valgrind takes many an operand apart, into a load or a store for each piece. */
struct operand {
    IRExpr *base;
    int64_t start, end; /* from the base */
    union mark mark;
    IRStmt *statement; /* which makes the mark */
};

struct marker {
    IRSB *block;
    bool has_lane;
    unsigned count;
    struct operand operands[ACCESS_LIMIT];
};

static IRStmt *add_mark(IRSB *block, union mark mark, IRExpr *address)
{
    mark.magic = MARK_MAGIC;
    IRStmt *statement = IRStmt_Store(Iend_LE, ir_number(mark.constant), address);
    addStmtToIRSB(block, statement);
    return statement;
}

/* Returns the lane's address, which is the idle one if it is masked off. */
static IRExpr *mark_lane(struct marker *marker, enum step_kind kind, IRExpr *is_active,
                         IRExpr *address, IRType type)
{
    address = ir_hold(marker->block, Ity_I64,
                      IRExpr_ITE(is_active, address, ir_number((uintptr_t)&trace_idle_lane)));
    union mark mark = {.size = sizeofIRType(type), .kind = kind, .is_later_lane = marker->has_lane};
    add_mark(marker->block, mark, address);
    marker->has_lane = true;
    return address;
}

static void widen(struct operand *operand, enum step_kind kind, int64_t start, int64_t end)
{
    operand->start = start < operand->start ? start : operand->start;
    operand->end = end > operand->end ? end : operand->end;
    operand->mark.size = (uint32_t)(operand->end - operand->start);
    operand->mark.kind = operand->mark.kind == kind ? kind : STEP_MODIFY;
    operand->mark.magic = MARK_MAGIC;
    operand->statement->Ist.Store.addr = ir_number(operand->mark.constant);
    operand->statement->Ist.Store.data =
        IRExpr_Binop(Iop_Add64, operand->base, ir_number(operand->start));
}

static void mark_access(struct marker *marker, enum step_kind kind, IRExpr *address, int size)
{
    int64_t start = 0;
    if (address->tag == Iex_Binop && address->Iex.Binop.op == Iop_Add64 &&
        address->Iex.Binop.arg2->tag == Iex_Const) {
        start = (int64_t)address->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
        address = address->Iex.Binop.arg1;
    }
    struct operand *operand = marker->operands, *end = operand + marker->count;
    while (operand < end &&
           !(isIRAtom(address) && isIRAtom(operand->base) && eqIRAtom(address, operand->base)))
        operand++;
    if (operand == end) {
        tl_assert(marker->count++ < ACCESS_LIMIT);
        *operand = (struct operand){address, start, start, {.kind = kind}};
        operand->statement = add_mark(marker->block, operand->mark, address);
    }
    widen(operand, kind, start, start + size);
}

/* A gather's lane loads from the stack when it is masked off. No other address is conditional. */
static void mark_load(struct marker *marker, IRExpr *load)
{
    IRExpr *address = load->Iex.Load.addr;
    if (address->tag == Iex_ITE)
        load->Iex.Load.addr = mark_lane(marker, STEP_GATHER, address->Iex.ITE.cond,
                                        address->Iex.ITE.iftrue, load->Iex.Load.ty);
    else
        mark_access(marker, STEP_READ, address, sizeofIRType(load->Iex.Load.ty));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as one instruction's expression */
static void mark_loads(struct marker *marker, IRExpr *value)
{
    IRExpr *parts[5] = {NULL}, **part = parts;
    if (value->tag == Iex_Load) {
        mark_load(marker, value);
    } else if (value->tag == Iex_Unop) {
        parts[0] = value->Iex.Unop.arg;
    } else if (value->tag == Iex_Binop) {
        parts[0] = value->Iex.Binop.arg1;
        parts[1] = value->Iex.Binop.arg2;
    } else if (value->tag == Iex_Triop) {
        parts[0] = value->Iex.Triop.details->arg2; /* the first is a rounding mode */
        parts[1] = value->Iex.Triop.details->arg3;
    } else if (value->tag == Iex_Qop) {
        const IRQop *operation = value->Iex.Qop.details;
        parts[0] = operation->arg1;
        parts[1] = operation->arg2;
        parts[2] = operation->arg3;
        parts[3] = operation->arg4;
    } else if (value->tag == Iex_ITE) {
        parts[0] = value->Iex.ITE.cond;
        parts[1] = value->Iex.ITE.iftrue;
        parts[2] = value->Iex.ITE.iffalse;
    } else if (value->tag == Iex_CCall) {
        part = value->Iex.CCall.args;
    }
    for (; *part; part++)
        mark_loads(marker, *part);
}

static IRType type_of(const struct marker *marker, const IRExpr *value)
{
    return typeOfIRExpr(marker->block->tyenv, value);
}

static void mark_statement(struct marker *marker, const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp) {
        mark_loads(marker, statement->Ist.WrTmp.data);
    } else if (statement->tag == Ist_Put) {
        mark_loads(marker, statement->Ist.Put.data);
    } else if (statement->tag == Ist_PutI) {
        mark_loads(marker, statement->Ist.PutI.details->data);
    } else if (statement->tag == Ist_Store) {
        mark_loads(marker, statement->Ist.Store.data);
        mark_access(marker, STEP_WRITE, statement->Ist.Store.addr,
                    sizeofIRType(type_of(marker, statement->Ist.Store.data)));
    } else if (statement->tag == Ist_LoadG) {
        const IRLoadG *load = statement->Ist.LoadG.details;
        mark_lane(marker, STEP_MASKED_READ, load->guard, load->addr, type_of(marker, load->alt));
    } else if (statement->tag == Ist_StoreG) {
        const IRStoreG *store = statement->Ist.StoreG.details;
        mark_lane(marker, STEP_MASKED_WRITE, store->guard, store->addr,
                  type_of(marker, store->data));
    } else if (statement->tag == Ist_CAS) {
        const IRCAS *swap = statement->Ist.CAS.details;
        mark_access(marker, STEP_MODIFY, swap->addr,
                    sizeofIRType(type_of(marker, swap->dataLo)) * (swap->dataHi ? 2 : 1));
    } else if (statement->tag == Ist_Dirty && statement->Ist.Dirty.details->mFx != Ifx_None) {
        const IRDirty *call = statement->Ist.Dirty.details;
        mark_access(marker, call->mFx == Ifx_Read ? STEP_READ : STEP_WRITE, call->mAddr,
                    call->mSize);
    }
}

/* All that is left of a prefetch is its address, in the last temporary. */
static void mark_prefetch(IRSB *block, enum step_kind kind)
{
    add_mark(block, (union mark){.size = 1, .kind = kind},
             IRExpr_RdTmp(block->tyenv->types_used - 1));
}

static bool has_statement(IRStmt *const *statements, int count, IRStmtTag tag)
{
    while (count-- > 0)
        if (statements[count]->tag == tag)
            return true;
    return false;
}

struct decoded WRAP(disInstr_AMD64)(IRSB *block, const UChar *code, Long offset, Addr address,
                                    VexArch arch, const VexArchInfo *info, const VexAbiInfo *abi,
                                    VexEndness order, Bool complains)
{
    int first = block->stmts_used;
    struct decoded decoded =
        REAL(disInstr_AMD64)(block, code, offset, address, arch, info, abi, order, complains);

    static IRStmt *statements[STATEMENT_LIMIT];
    int count = block->stmts_used - first;
    tl_assert(count <= STATEMENT_LIMIT);
    VG_(memcpy)(statements, block->stmts + first, count * sizeof(IRStmt *));
    block->stmts_used = first;

    enum x86_class class = x86_classify(code + offset);
    if (decoded.jump == Ijk_Sys_syscall)
        gate_system_call(block, address, address + decoded.length);
    else if (decoded.jump == Ijk_NoDecode && class != X86_TRAP)
        gate_unknown(block, address, class == X86_AVX512);
    else if (decoded.jump == Ijk_Yield)
        gate_pause(block);
    else if (has_statement(statements, count, Ist_CAS))
        gate_atomic(block, address);
    else if (has_statement(statements, count, Ist_Exit)) /* or it might be run on speculation */
        add_mark(block, (union mark){.kind = STEP_FETCH}, ir_number(0));

    struct marker marker = {.block = block};
    for (int i = 0; i < count; i++) {
        if (i == count - 1 && decoded.length &&
            (class == X86_PREFETCH_L1 || class == X86_PREFETCH_L2))
            mark_prefetch(block, class == X86_PREFETCH_L1 ? STEP_PREFETCH_L1 : STEP_PREFETCH_L2);
        mark_statement(&marker, statements[i]);
        addStmtToIRSB(block, statements[i]);
    }
    return decoded;
}
