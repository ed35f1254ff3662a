#include "kernels/card/calibrate/partner.h"

#include <linux/futex.h>

#include "mic_agent/sys.h"

enum { SPINS = 1 << 21 };
enum { ASKERS_TURN, PARTNERS_TURN };

static _Alignas(LINE_BYTES) uint32_t turn;
static uint32_t spins;
static const struct exercise *wanted;

static void pass_to(uint32_t next)
{
    __atomic_store_n(&turn, next, __ATOMIC_RELEASE);
    SYS(futex, &turn, FUTEX_WAKE_PRIVATE, 1);
}

static void wait_for(uint32_t own)
{
    for (uint32_t spun = 0; __atomic_load_n(&turn, __ATOMIC_ACQUIRE) != own; spun++)
        if (spun >= __atomic_load_n(&spins, __ATOMIC_RELAXED))
            SYS(futex, &turn, FUTEX_WAIT_PRIVATE, !own);
}

void partner_serve(bool stays_awake)
{
    __atomic_store_n(&spins, stays_awake ? SPINS : 0, __ATOMIC_RELAXED);
    for (wait_for(PARTNERS_TURN); wanted; wait_for(PARTNERS_TURN)) {
        struct walk walk = wanted->walk;
        walk.at = 0;
        loop_write(&walk, exercise_lines(wanted));
        pass_to(ASKERS_TURN);
    }
    pass_to(ASKERS_TURN);
}

void partner_ask(const struct exercise *exercise)
{
    wanted = exercise;
    pass_to(PARTNERS_TURN);
    wait_for(ASKERS_TURN);
}
