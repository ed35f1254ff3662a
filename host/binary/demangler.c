/* A symbol can repeat its earlier parts, which hold repeats themselves. So 300 bytes can stand for
 * gigabytes or, with empty template packs, for hours of work that prints nothing. No bound can be
 * had without parsing, and __cxa_demangle cannot be stopped. The function under it can: it keeps
 * all its state on the stack, so that it may be used in signal handlers. */
#include "host/binary/demangler.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "host/binary/image.h"

/* In libsupc++. Returns 0 if the symbol was valid. */
int __gcclibcxx_demangle_callback(const char *symbol,
                                  void (*take)(const char *text, size_t size, void *context),
                                  void *context);

/* A real name takes microseconds. After a few that ran out of time, no more are tried. */
enum { PATIENCE_NS = 100000000, TIMEOUT_LIMIT = 8 };

struct text {
    size_t size;
    char chars[IMAGE_DEMANGLED_MAX];
};

static _Thread_local sigjmp_buf way_out;
static _Thread_local volatile sig_atomic_t is_demangling;
static atomic_uint timeouts;

static void take(const char *chars, size_t size, void *context)
{
    struct text *text = context;
    if (size > sizeof text->chars - text->size)
        siglongjmp(way_out, 1);
    memcpy(text->chars + text->size, chars, size);
    text->size += size;
}

static void time_out(G_GNUC_UNUSED int signal)
{
    if (!is_demangling)
        return;
    timeouts++;
    siglongjmp(way_out, 1);
}

static bool try_demangling(const char *symbol, struct text *text)
{
    if (sigsetjmp(way_out, false)) {
        is_demangling = false;
        return false;
    }
    is_demangling = true;
    bool is_valid = __gcclibcxx_demangle_callback(symbol, take, text) == 0;
    is_demangling = false;
    return is_valid;
}

char *demangle(const char *symbol)
{
    timer_t timer;
    struct sigevent to_this_thread = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM, ._sigev_un._tid = gettid()};
    if (!g_str_has_prefix(symbol, "_Z") || timeouts >= TIMEOUT_LIMIT ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &to_this_thread, &timer) < 0)
        return NULL;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = time_out, .sa_flags = SA_NODEFER}, NULL);
    sigset_t alarm; /* a thread may have blocked all signals */
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = PATIENCE_NS}, NULL);
    g_autofree struct text *text = g_new(struct text, 1);
    text->size = 0;
    bool is_valid = try_demangling(symbol, text);
    timer_delete(timer);
    return is_valid ? g_strndup(text->chars, text->size) : NULL;
}
