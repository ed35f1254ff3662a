#include "mic_agent/model/valgrind/baton.h"

#include <linux/errno.h>

#include "mic_agent/model/valgrind/turns.h"

#define LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_SEQ_CST)
#define SWAP_IF(place, expected, value)                                                            \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

enum { PATIENCE_S = 2, CPU_WORDS = WIRE_CPU_LIMIT / 64 };

static struct waiter free_mark;

static struct baton {
    struct waiter *arrivals; /* a stack, or &free_mark */
    int owner;
    uint32_t is_awaited;
    uint64_t cpus[CPU_WORDS]; /* the real ones that the process may use */
} baton;

static long sleep_while(uint32_t *word, uint32_t value, const struct vki_timespec *limit)
{
    return CORE_CALL(futex, word, VKI_FUTEX_WAIT | VKI_FUTEX_PRIVATE_FLAG, value, limit);
}

static void wake(uint32_t *word, uint32_t value)
{
    STORE(word, value);
    CORE_CALL(futex, word, VKI_FUTEX_WAKE | VKI_FUTEX_PRIVATE_FLAG, 1);
}

struct waiter *baton_take_arrival(void)
{
    struct waiter *first = LOAD(&baton.arrivals);
    while (first && !SWAP_IF(&baton.arrivals, &first, first->next))
        continue;
    return first;
}

bool baton_await_arrival(void)
{
    STORE(&baton.is_awaited, true);
    bool is_late =
        !LOAD(&baton.arrivals) &&
        sleep_while(&baton.is_awaited, true, &(struct vki_timespec){PATIENCE_S}) == -ETIMEDOUT;
    STORE(&baton.is_awaited, false);
    return !is_late;
}

/* The kernel would wake the next thread on an idle CPU, which is slow to start and has none of the
 * model in its caches. So that thread is held to this CPU until it runs. */
static void call_over(struct waiter *waiter)
{
    unsigned cpu = 0;
    uint64_t here[CPU_WORDS] = {0};
    CORE_CALL(getcpu, &cpu);
    here[cpu / 64 % CPU_WORDS] = 1ULL << cpu % 64;
    waiter->is_held = CORE_CALL(sched_setaffinity, waiter->tid, sizeof here, here) == 0;
}

void baton_pass(struct waiter *waiter)
{
    if (LOAD(&waiter->is_asleep))
        call_over(waiter);
    baton.owner = waiter->tid;
    wake(&waiter->is_chosen, true);
}

void baton_keep(int tid)
{
    baton.owner = tid;
}

bool baton_drop(void)
{
    struct waiter *none = NULL;
    return SWAP_IF(&baton.arrivals, &none, &free_mark);
}

static void acquire(struct baton *lock)
{
    struct waiter me = {VG_(gettid)()};
    if (LOAD(&lock->owner) == me.tid)
        return;
    struct waiter *first = LOAD(&lock->arrivals);
    do
        me.next = first == &free_mark ? NULL : first;
    while (!SWAP_IF(&lock->arrivals, &first, &me));

    if (first == &free_mark)
        turns_dispatch();
    else if (LOAD(&lock->is_awaited))
        wake(&lock->is_awaited, false);
    STORE(&me.is_asleep, true);
    while (!LOAD(&me.is_chosen))
        sleep_while(&me.is_chosen, false, NULL);
    if (me.is_held)
        CORE_CALL(sched_setaffinity, 0, sizeof lock->cpus, lock->cpus);
}

static void release(struct baton *lock)
{
    STORE(&lock->owner, 0);
    turns_dispatch();
}

/* Also called in the child of a fork. */
static struct baton *create(void)
{
    baton = (struct baton){&free_mark};
    CORE_CALL(sched_getaffinity, 0, sizeof baton.cpus, baton.cpus);
    return &baton;
}

static void destroy(struct baton *lock)
{
    lock->owner = 0;
}

static int owner_of(struct baton *lock)
{
    return lock->owner;
}

static const HChar *name(void)
{
    return "micprof";
}

/* With this defined, the linker leaves Valgrind's default lock in its archive. */
const struct {
    const HChar *(*name)(void);
    struct baton *(*create)(void);
    void (*destroy)(struct baton *);
    int (*owner_of)(struct baton *);
    void (*acquire)(struct baton *);
    void (*release)(struct baton *);
} vgModuleLocal_generic_sched_lock_ops = {name, create, destroy, owner_of, acquire, release};
