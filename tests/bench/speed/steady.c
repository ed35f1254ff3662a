/* steady MILLISECONDS: a thread on each CPU reads the clock until it has run for so long, gaps left
 * out. So all further time is what was taken from it, whatever the speed of cores and memory. */
#include <glib.h>
#include <sched.h>
#include <time.h>

enum { GAP_NS = 500 };

static int64_t wanted_ns;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void *spin(void *cpu)
{
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(GPOINTER_TO_INT(cpu), &own);
    if (sched_setaffinity(0, sizeof own, &own) < 0)
        g_error("cannot pin a thread");
    for (int64_t run_ns = 0, before = now_ns(), after; run_ns < wanted_ns; before = after) {
        after = now_ns();
        run_ns += MIN(after - before, GAP_NS);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    cpu_set_t allowed;
    if (argc != 2 || sched_getaffinity(0, sizeof allowed, &allowed) < 0)
        return 2;
    wanted_ns = g_ascii_strtoll(argv[1], NULL, 10) * 1000000;
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            g_ptr_array_add(threads, g_thread_new(NULL, spin, GINT_TO_POINTER(cpu)));
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    return 0;
}
