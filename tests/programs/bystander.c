/* bystander HABIT: gathers while a file "go" exists, and checks its sums and its signals all the
 * while. It writes its pid to "pid" at the start, and "sound" or what went wrong to "verdict". */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/programs/gather_sum.h"

enum { COUNT = 4096, PASSES = 40, OWN_STATUS = 7, IN_FLIGHT = 8 };

static int table[COUNT], indices[COUNT];
static volatile sig_atomic_t handled, is_out_of_order;

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "a");
    fputs(text, file);
    fclose(file);
}

static void expect(bool holds, const char *complaint)
{
    if (!holds) {
        write_file("verdict", complaint);
        _exit(1);
    }
}

static bool goes_on(void)
{
    return access("go", F_OK) == 0;
}

static void work(int passes)
{
    for (int pass = 0; pass < passes; pass++)
        expect(gather_sum(table, indices, COUNT) == COUNT * (COUNT - 1U) / 2, "a wrong sum");
}

static void *works(void *unused)
{
    while (goes_on())
        work(PASSES);
    return unused;
}

static void in_two_threads(void *(*habit)(void *))
{
    pthread_t other;
    pthread_create(&other, NULL, habit, NULL);
    habit(NULL);
    pthread_join(other, NULL);
}

static void count(int signal, siginfo_t *cause, void *context)
{
    (void)context;
    is_out_of_order |= signal == SIGRTMIN && cause->si_value.sival_int != handled;
    handled++;
}

static void handle(int signal)
{
    sigaction(signal, &(struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO}, NULL);
}

static pid_t fork_helper(void)
{
    pid_t helper = fork();
    if (!helper)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return helper;
}

/* A trap that the kernel forces on a thread would unblock SIGTRAP and take its handler away. */
static void traps(void)
{
    handle(SIGTRAP);
    sigset_t trap;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    for (int raised = 2; goes_on(); raised += 2) {
        sigprocmask(SIG_BLOCK, &trap, NULL);
        work(PASSES / 2);
        raise(SIGTRAP);
        sigprocmask(SIG_UNBLOCK, &trap, NULL);
        work(PASSES / 2);
        __asm__ volatile("int3" ::: "memory");
        expect(handled == raised, "a SIGTRAP too many or too few");
    }
}

static void queues(void)
{
    handle(SIGRTMIN);
    pid_t parent = getpid(), sender = fork_helper();
    int sent = 0;
    if (!sender) {
        for (; goes_on(); usleep(300))
            for (int i = 0; i < IN_FLIGHT; i++)
                sent += sigqueue(parent, SIGRTMIN, (union sigval){.sival_int = sent}) == 0;
        _exit(sent % 256);
    }
    while (waitpid(sender, &sent, WNOHANG) == 0)
        work(PASSES);
    expect(!is_out_of_order && handled % 256 == WEXITSTATUS(sent), "a signal lost or out of order");
}

/* Ignored signals wake only a thread that is traced. Most bursts last into the next sleep. */
static void sleeps(void)
{
    pid_t parent = getpid();
    if (!fork_helper())
        for (;; usleep(100))
            kill(parent, SIGWINCH);
    for (int poller = epoll_create1(0), step = 0; goes_on(); step++) {
        work(step % 4 ? 0 : PASSES * 2);
        expect(gather_sum(table, table, 32) == 32 * 31 / 2, "a wrong sum");
        expect(epoll_wait(poller, &(struct epoll_event){0}, 1, 1) == 0, "epoll_wait failed");
    }
}

static void *works_briefly(void *unused)
{
    work(PASSES * 100);
    return unused;
}

static void spawns(void)
{
    while (goes_on()) {
        pid_t child = fork();
        if (!child) {
            for (int step = 0; step < 30 && goes_on(); step++)
                in_two_threads(works_briefly);
            execlp("sh", "sh", "-c", "exit 7", NULL);
        }
        int status = 0;
        expect(waitpid(child, &status, WUNTRACED) == child && status == OWN_STATUS << 8,
               "a child's status is wrong");
    }
}

static void *blocks_all(void *unused)
{
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    works(NULL);
    sigpending(&signals);
    expect(sigisemptyset(&signals), "a signal is pending");
    return unused;
}

static void handles_spare_signals(void)
{
    handle(SIGURG);
    handle(SIGWINCH);
    works(NULL);
    expect(!handled, "a handler ran");
}

/* Its child stops itself over and over, and only the parent may see that. */
static void controls(bool is_debugger)
{
    pid_t child = fork_helper();
    if (!child) {
        expect(!is_debugger || ptrace(PTRACE_TRACEME, 0, 0, 0) == 0, "ptrace failed");
        for (; goes_on(); raise(SIGSTOP))
            work(PASSES);
        _exit(OWN_STATUS);
    }
    int status = 0;
    while (waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status)) {
        expect(WSTOPSIG(status) == SIGSTOP, "a stop that is not the child's own");
        expect(!(is_debugger ? ptrace(PTRACE_CONT, child, 0, 0) : kill(child, SIGCONT)),
               "the child cannot be continued");
    }
    expect(status == OWN_STATUS << 8, "the child's status is wrong");
}

int main(int argc, char **argv)
{
    for (int i = 0; i < COUNT; i++) {
        table[i] = i;
        indices[i] = i * 17 % COUNT;
    }
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* for -p under Yama */
    char pid[16];
    snprintf(pid, sizeof pid, "%d\n", getpid());
    write_file("pid", pid);

    const char *habit = argc == 2 ? argv[1] : "";
    if (strcmp(habit, "traps") == 0)
        traps();
    else if (strcmp(habit, "queues") == 0)
        queues();
    else if (strcmp(habit, "sleeps") == 0)
        sleeps();
    else if (strcmp(habit, "spawns") == 0)
        spawns();
    else if (strcmp(habit, "blocks") == 0)
        in_two_threads(blocks_all);
    else if (strcmp(habit, "handles") == 0)
        handles_spare_signals();
    else if (strcmp(habit, "stops") == 0 || strcmp(habit, "debugs") == 0)
        controls(habit[0] == 'd');
    else
        in_two_threads(works);
    write_file("verdict", "sound");
    return OWN_STATUS;
}
