#include "mic_agent/registers.h"

#include <linux/elf.h>
#include <linux/ptrace.h>
#include <linux/uio.h>

#include "mic_agent/runtime.h"
#include "mic_agent/sys.h"

/* The components of the XSAVE area (Intel SDM, volume 1, chapter 13). */
enum { XMM = 1, YMM_HIGH = 2, OPMASK = 5, ZMM_HIGH = 6, ZMM_16 = 7, COMPONENT_COUNT };
enum { XMM_OFFSET = 160, AREA_SIZE = 3072 };

/* They differ between vendors. */
static size_t offsets[COMPONENT_COUNT];

void registers_locate(void)
{
    offsets[XMM] = XMM_OFFSET;
    for (int component = YMM_HIGH; component < COMPONENT_COUNT; component++)
        offsets[component] = machine_xsave_offset(component);
}

/* Copies the piece of one register that a component holds. */
static bool copy(uint8_t *to, const struct iovec *area, int component, size_t number, size_t size)
{
    size_t offset = offsets[component] + number * size;
    if (!offsets[component] || offset + size > area->iov_len)
        return false;
    memcpy(to, (uint8_t *)area->iov_base + offset, size);
    return true;
}

static bool copy_ymm(uint8_t *to, const struct iovec *area, size_t number)
{
    return copy(to, area, XMM, number, 16) && copy(to + 16, area, YMM_HIGH, number, 16);
}

static bool copy_zmm(uint8_t *to, const struct iovec *area, size_t number)
{
    if (number >= 16)
        return copy(to, area, ZMM_16, number - 16, 64);
    return copy_ymm(to, area, number) && copy(to + 32, area, ZMM_HIGH, number, 32);
}

bool registers_read(int tid, const uint64_t *words, const struct wire_operand *operand,
                    struct wire_vector *vector)
{
    uint8_t bytes[AREA_SIZE];
    struct iovec area = {bytes, sizeof bytes};
    if (SYS(ptrace, PTRACE_GETREGSET, tid, NT_X86_XSTATE, &area) < 0)
        return false;
    *vector = (struct wire_vector){.base = operand->base == WIRE_NONE ? 0 : words[operand->base],
                                   .segment =
                                       operand->segment == WIRE_NONE ? 0 : words[operand->segment]};
    if (operand->has_opmask)
        return copy_zmm(vector->index, &area, operand->index) &&
               copy(vector->mask, &area, OPMASK, operand->mask, 8);
    return copy_ymm(vector->index, &area, operand->index) &&
           copy_ymm(vector->mask, &area, operand->mask);
}
