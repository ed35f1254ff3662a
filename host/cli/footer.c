#include "host/cli/footer.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "host/cli/bottom_rows.h"
#include "host/render/panel.h"

/* The command keeps a quarter of the rows, and the two that a scrolling region needs. */
enum { COMMAND_PART = 4, LEAST_COMMAND_ROWS = 2, LEAST_COLUMNS = 4 };

/* A terminal tells of a new size late, tmux by up to 250 ms if it follows another. Drawing for the
 * old one could hit the command's output. */
enum { SETTLING_US = 300000 };

struct footer {
    GThread *painter;
    char *_Atomic next_status;
    struct glance *_Atomic next_glance;
    atomic_bool is_ending;
    struct sigaction inherited_suspension, inherited_resizing;

    /* The painter's own */
    char *status;
    struct glance *glance;
    struct bottom_rows rows;
};

/* What signal handlers reach. */
static sem_t news;
static atomic_bool wants_suspension, was_resized;

bool footer_is_possible(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void on_signal(int number)
{
    int saved = errno;
    atomic_store(number == SIGTSTP ? &wants_suspension : &was_resized, true);
    sem_post(&news);
    errno = saved;
}

static const struct sigaction noting = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

/* Returns after `fg` or `bg`. The shell sees micprof stop only once the rows are clear. */
static void suspend(struct footer *footer)
{
    bottom_rows_leave(&footer->rows);
    sigset_t suspension;
    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &suspension, NULL);
    pthread_sigmask(SIG_BLOCK, &suspension, NULL);
    sigaction(SIGTSTP, &noting, NULL);
}

static void await_steady_size(struct footer *footer)
{
    while (atomic_exchange(&was_resized, false)) {
        footer->rows.was_resized = true;
        bottom_rows_leave(&footer->rows);
        if (!atomic_load(&footer->is_ending) && !atomic_load(&wants_suspension))
            g_usleep(SETTLING_US);
    }
}

static void take_news(struct footer *footer)
{
    char *status = atomic_exchange(&footer->next_status, NULL);
    if (status) {
        g_free(footer->status);
        footer->status = status;
    }
    struct glance *glance = atomic_exchange(&footer->next_glance, NULL);
    if (glance) {
        glance_free(footer->glance);
        footer->glance = glance;
    }
}

static void draw(struct footer *footer)
{
    struct winsize size;
    if (!footer->status || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 ||
        tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    if (size.ws_row <= LEAST_COMMAND_ROWS || size.ws_col < LEAST_COLUMNS) {
        bottom_rows_leave(&footer->rows);
        return;
    }
    struct terminal terminal = terminal_of(stderr);
    terminal.width = size.ws_col - 1; /* erasing the end of a full line takes its last character */
    g_autoptr(GPtrArray) lines =
        panel_lines(footer->status, footer->glance, terminal,
                    size.ws_row - MAX(size.ws_row / COMMAND_PART, LEAST_COMMAND_ROWS));
    bottom_rows_draw(&footer->rows, size, lines);
}

static void *paint(void *data)
{
    struct footer *footer = data;
    sigset_t all; /* a handler here would cut a write short */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (!atomic_load(&footer->is_ending)) {
        await_steady_size(footer);
        if (atomic_exchange(&wants_suspension, false))
            suspend(footer);
        take_news(footer);
        draw(footer);
        sem_wait(&news);
        while (sem_trywait(&news) == 0) /* only the latest is worth drawing */
            continue;
    }
    await_steady_size(footer);
    take_news(footer);
    bottom_rows_leave(&footer->rows);
    return NULL;
}

struct footer *footer_new(void)
{
    struct footer *footer = g_new0(struct footer, 1);
    sem_init(&news, 0, 0);
    sigaction(SIGTSTP, NULL, &footer->inherited_suspension);
    if (footer->inherited_suspension.sa_handler == SIG_DFL)
        sigaction(SIGTSTP, &noting, NULL);
    sigaction(SIGWINCH, &noting, &footer->inherited_resizing);
    footer->painter = g_thread_new("footer", paint, footer);
    return footer;
}

void footer_free(struct footer *footer)
{
    if (!footer)
        return;
    atomic_store(&footer->is_ending, true);
    sem_post(&news);
    g_thread_join(footer->painter);
    sigaction(SIGTSTP, &footer->inherited_suspension, NULL);
    sigaction(SIGWINCH, &footer->inherited_resizing, NULL);
    g_free(footer->status);
    glance_free(footer->glance);
    g_free(footer);
}

void footer_set_status(struct footer *footer, const char *status)
{
    g_free(atomic_exchange(&footer->next_status, g_strdup(status)));
    sem_post(&news);
}

void footer_set_glance(struct footer *footer, struct glance *glance)
{
    glance_free(atomic_exchange(&footer->next_glance, glance));
    sem_post(&news);
}
