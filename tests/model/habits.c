/* What programs do that the model must bear with. Usage: habits KIND */
#include <immintrin.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/model/lines.h"

enum { LINES = 1000, SMALL_STACK = 64 << 10 };

LINE_LOOP(in_parent, READ)
LINE_LOOP(in_child, READ)

static volatile sig_atomic_t has_signal;

static void note_signal(int number)
{
    has_signal = number;
}

static void *spin(void *unused)
{
    while (!has_signal)
        _mm_pause();
    return unused;
}

static void *doze(void *unused)
{
    pause();
    return unused;
}

static char **command;

static void *run_command(void *unused)
{
    execv(command[0], command);
    return unused;
}

static void start_threads(int count, void *(*work)(void *))
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, SMALL_STACK);
    for (pthread_t thread; count > 0; count--)
        pthread_create(&thread, &small, work, NULL);
}

static int fork_among_threads(void)
{
    start_threads(2, spin);
    if (fork() == 0) {
        start_threads(1, doze);
        in_child(fresh_memory(LINES * LINE), LINES, LINE, 1);
        return 7;
    }
    int status;
    wait(&status);
    in_parent(fresh_memory(LINES * LINE), LINES, LINE, 1);
    return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    if (is(kind, "fork"))
        return fork_among_threads();
    if (is(kind, "exec")) {
        start_threads(2, spin);
        start_threads(2, doze);
        execv(argv[2], argv + 2);
    } else if (is(kind, "thread-exec")) {
        command = argv + 2;
        start_threads(1, run_command);
        pause();
    } else if (is(kind, "alarm")) {
        signal(SIGALRM, note_signal);
        start_threads(2, spin);
        ualarm(20000, 0);
        spin(NULL);
    } else if (is(kind, "crowd")) {
        start_threads(atoi(argv[2]), doze);
    } else if (is(kind, "crash")) {
        start_threads(2, spin);
        __asm__ volatile("movl $0, 8");
    } else if (is(kind, "trap")) {
        __builtin_trap();
    } else if (is(kind, "unknown")) {
        __asm__ volatile(".byte 0x0f, 0x04");
    } else if (is(kind, "avx512")) {
        signal(SIGILL, note_signal);
        __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
    } else if (is(kind, "name")) {
        puts(argv[0]);
    }
    return 0;
}
