#include "host/record/remote.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/base/file.h"

enum { CHATTER_LIMIT = 1 << 20, QUOTED_LIMIT = 200 };

/* The login shell may be csh or fish, so this is one line with no quote, backslash or bang in it.
 * It finds a folder where programs may run, names the machine, and takes from its input either the
 * agent's size and bytes, or 0 and its path. BusyBox may lack `head -c`, and dd may read short.
 * A subshell does it all, and tidies even if the process that was called, or the agent, is killed.
 * A terminal's hang-up comes as an end of input and a signal, which must not stop the tidying.
 */
static const char script[] =
    "sh -c '(tidy() { [ -z \"$_own\" ] || rm -rf \"$_own\"; _own=; }; _own=; "
    "_end() { trap \"\" HUP PIPE TERM; tidy; }; trap _end EXIT; trap \"_end; exit\" HUP PIPE TERM; "
    "for _base in \"${TMPDIR:-/tmp}\" /var/tmp /dev/shm \"$HOME\"; do "
    "mkdir -m 700 \"$_base/$0.agent\" || continue; _own=$_base/$0.agent; _run=$_own/micprof-agent; "
    "echo >\"$_run\" && chmod 700 \"$_run\" && \"$_run\" && break; tidy; done 2>/dev/null; "
    "echo; echo \"$0 $(uname -m) ${_own:+$(cd \"$_base\" && pwd -P)}\"; read -r _size || exit; "
    "if [ $_size = 0 ]; then read -r _run; else : >\"$_run\"; fi; echo $0; _had=0; "
    "while [ $_had -lt $_size ]; do dd bs=65536 count=1 >>\"$_run\" 2>/dev/null; "
    "_has=$(wc -c <\"$_run\"); [ $_has -gt $_had ] || exit; _had=$_has; done; "
    "_log=${_own:+$_own/journal}; \"$_run\" - \"$_log\" || "
    "{ [ -s \"$_log\" ] && \"$_run\" tidy \"$_log\"; }); exit' ";

static struct channel *call_shell(const struct endpoint *endpoint, const char *mark,
                                  const struct signals *signals, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, endpoint->rsh ? (const char **)endpoint->rsh
                                               : (const char *[]){"ssh", "-T", NULL});
    g_autofree char *command = g_strconcat(script, mark, NULL);
    g_strv_builder_add_many(builder, endpoint->destination, command, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return channel_to_shell(words, endpoint->destination, signals, error);
}

/* What follows the mark on its line. All before it is the chatter of the shell's start-up files. */
static char *await_mark(struct channel *channel, const char *mark, GError **error)
{
    GByteArray *inbox = channel->inbox;
    while (inbox->len < CHATTER_LIMIT) {
        const char *text = (const char *)inbox->data;
        const char *start = memmem(text, inbox->len, mark, strlen(mark));
        const char *end = start ? memchr(start + 1, '\n', text + inbox->len - start - 1) : NULL;
        if (end) {
            char *rest = g_strndup(start + strlen(mark), end - start - strlen(mark));
            g_byte_array_remove_range(inbox, 0, end + 1 - text);
            return rest;
        }
        if (!channel_wait(channel, error))
            return NULL;
    }
    error_fail(error, "the shell on %s prints without end as it starts", channel->name);
    channel->is_interrupted = true;
    return NULL;
}

static void explain_silence(struct channel *channel, const struct endpoint *endpoint,
                            GError **error)
{
    if (channel->is_interrupted)
        return;
    g_autofree char *said =
        g_strndup((char *)channel->inbox->data, MIN(channel->inbox->len, QUOTED_LIMIT));
    int status = channel_close(channel);
    g_clear_error(error);
    g_set_error(error, REMOTE_UNREACHABLE, ERROR_FAILED,
                "cannot reach a shell on %s: %s ended with status %d%s%s", channel->name,
                endpoint->rsh ? endpoint->rsh[0] : "ssh",
                WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                *g_strstrip(said) ? ", after printing: " : "", said);
}

static GBytes *agent_for(const struct endpoint *endpoint, const char *machine, const char *folder,
                         GError **error)
{
    if (strcmp(machine, "k1om") != 0 && strcmp(machine, "x86_64") != 0) {
        error_fail(error, "%s is a machine of type '%s'; micprof runs on k1om and x86_64",
                   endpoint->destination, machine);
        return NULL;
    }
    if (!*folder) {
        error_fail(
            error,
            "%s has no folder to run the agent from: $TMPDIR or /tmp, /var/tmp, /dev/shm and "
            "$HOME are full, read-only or noexec. Install it there and name it with --agent",
            endpoint->destination);
        return NULL;
    }
    g_autofree char *path = g_strdup_printf("%s/agent-%s", endpoint->own_files, machine);
    return file_map(path, error);
}

static bool send_agent(struct channel *channel, const struct endpoint *endpoint, const char *mark,
                       char **machine, char **scratch, GError **error)
{
    g_autofree char *line_start = g_strdup_printf("\n%s ", mark);
    *machine = await_mark(channel, line_start, error);
    if (!*machine) {
        explain_silence(channel, endpoint, error);
        return false;
    }
    if (g_str_has_suffix(*machine, "\r")) {
        channel->is_interrupted = true; /* a terminal passes on no end of input to wait for */
        return error_fail(error,
                          "the shell on %s was given a terminal, which would change the bytes that "
                          "pass. Add -T to the ssh in --rsh",
                          endpoint->destination);
    }
    char *folder = strchrnul(*machine, ' ');
    if (*folder)
        *folder++ = '\0';
    *scratch = *folder ? g_build_filename(folder, mark, NULL) : NULL;

    g_autoptr(GBytes) agent =
        endpoint->agent ? g_bytes_new("", 0) : agent_for(endpoint, *machine, folder, error);
    if (!agent)
        return false;
    g_autofree char *order = endpoint->agent ? g_strdup_printf("0\n%s\n", endpoint->agent)
                                             : g_strdup_printf("%zu\n", g_bytes_get_size(agent));
    channel_send(channel, order, strlen(order));

    /* A shell may read ahead, so the bytes wait until it has done reading. */
    g_autofree char *ready = await_mark(channel, mark, error);
    if (ready)
        channel_send(channel, g_bytes_get_data(agent, NULL), g_bytes_get_size(agent));
    return ready;
}

struct channel *remote_connect(const struct endpoint *endpoint, const struct signals *signals,
                               char **machine, char **scratch, GError **error)
{
    struct termios modes;
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    bool has_modes = tcgetpgrp(terminal) == getpgrp() && tcgetattr(terminal, &modes) == 0;

    g_autofree char *mark = g_strdup_printf("micprof.%08x%08x", g_random_int(), g_random_int());
    struct channel *channel = call_shell(endpoint, mark, signals, error);
    if (channel && !send_agent(channel, endpoint, mark, machine, scratch, error)) {
        g_clear_pointer(&channel, channel_free);
        if (has_modes) /* ssh may have been asking for a password, with the echo off */
            tcsetattr(terminal, TCSANOW, &modes);
    }
    if (terminal >= 0)
        close(terminal);
    return channel;
}
