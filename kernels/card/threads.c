#include "kernels/card/threads.h"

#include <linux/futex.h>
#include <linux/sched.h>

#include "kernels/card/program.h"

/* A signal's frame alone takes 3.4 KB on the card. */
enum { STACK_BYTES = 64 << 10, WORD_BITS = 64 };

struct cpu_mask {
    uint64_t words[THREADS_LIMIT / WORD_BITS];
};

static uint32_t cpus[THREADS_LIMIT], cpu_count, first_place;
static uint32_t thread_count;
static void (*thread_work)(uint32_t thread);
static uint32_t arrived, meetings;

uint32_t threads_available(void)
{
    if (cpu_count)
        return cpu_count;
    struct cpu_mask mask = {0};
    long result = SYS(sched_getaffinity, 0, sizeof mask, &mask);
    if (result < 0)
        program_fail(EXIT_FAILED, "cannot list the CPUs (errno #)", NULL, NUMBERS(-result));
    for (uint32_t cpu = 0; cpu < THREADS_LIMIT; cpu++)
        if (mask.words[cpu / WORD_BITS] >> cpu % WORD_BITS & 1)
            cpus[cpu_count++] = cpu;
    return cpu_count;
}

/* The card's CPU 0 belongs to its last core, so even steps from CPU 1 fill the cores evenly. */
static uint32_t place_of(uint32_t cpu)
{
    if (cpu == THREADS_ANY_CPU)
        return 1;
    for (uint32_t place = 0; place < cpu_count; place++)
        if (cpus[place] == cpu)
            return place;
    program_fail(EXIT_FAILED, "CPU # is not one that this process may use", NULL, NUMBERS(cpu));
}

void threads_move_to(uint32_t cpu)
{
    struct cpu_mask mask = {0};
    mask.words[cpu / WORD_BITS] = (uint64_t)1 << cpu % WORD_BITS;
    long result = SYS(sched_setaffinity, 0, sizeof mask, &mask);
    if (result < 0)
        program_fail(EXIT_FAILED, "cannot pin a thread to CPU # (errno #)", NULL,
                     NUMBERS(cpu, -result));
}

/* Sleeps rather than spins: KNC has no PAUSE, and a spinning thread takes its siblings' cycles.
 * It has no fences either, but its locked instructions order memory as on any x86. */
void threads_meet(void)
{
    uint32_t meeting = __atomic_load_n(&meetings, __ATOMIC_ACQUIRE);
    if (__atomic_add_fetch(&arrived, 1, __ATOMIC_ACQ_REL) == thread_count) {
        arrived = 0;
        __atomic_add_fetch(&meetings, 1, __ATOMIC_RELEASE);
        SYS(futex, &meetings, FUTEX_WAKE_PRIVATE, thread_count);
    }
    while (__atomic_load_n(&meetings, __ATOMIC_ACQUIRE) == meeting)
        SYS(futex, &meetings, FUTEX_WAIT_PRIVATE, meeting);
}

static void take_part(uint32_t thread)
{
    threads_move_to(cpus[(first_place + thread * cpu_count / thread_count) % cpu_count]);
    thread_work(thread);
    threads_meet();
}

/* The new thread has an empty stack, so it cannot return from a function such as machine_syscall.
 * It starts with the caller's registers. */
static long start_thread(uint32_t thread, const char *stack_top)
{
    const long flags =
        CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM;
    long result = __NR_clone;
    __asm__ volatile("syscall\n"
                     "test %%eax, %%eax\n"
                     "jnz 1f\n"
                     "xor %%ebp, %%ebp\n"
                     "mov %%edx, %%edi\n"
                     "call *%%rbx\n"
                     "xor %%edi, %%edi\n"
                     "mov %[exit], %%eax\n"
                     "syscall\n"
                     "1:"
                     : "+a"(result)
                     : "D"(flags), "S"(stack_top), "d"(thread),
                       "b"(take_part), [exit] "i"(__NR_exit)
                     : "rcx", "r11", "memory");
    return result;
}

void threads_run(uint32_t count, uint32_t first_cpu, void (*work)(uint32_t thread))
{
    threads_available();
    first_place = place_of(first_cpu);
    thread_count = count;
    thread_work = work;
    for (uint32_t thread = 1; thread < count; thread++) {
        long result = start_thread(thread, (char *)program_allocate(STACK_BYTES) + STACK_BYTES);
        if (result < 0)
            program_fail(EXIT_FAILED, "cannot start more than # threads (errno #); see ulimit -u",
                         NULL, NUMBERS(thread, -result));
    }
    take_part(0);
}
