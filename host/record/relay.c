#include "host/record/relay.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INPUT_PIECE = 64 << 10, HELD_LIMIT = 2 * WIRE_OUTPUT_WINDOW, PATIENCE_MS = 3000 };

struct relay {
    struct session *session;
    struct stream {
        GByteArray *held; /* output that is not yet written, from `written` on */
        size_t written;
        bool is_closed;
    } streams[RELAY_WATCHED];
    int64_t untaken_input;
    int write_error; /* an errno, other than for a reader that has gone */
};

void relay_choose_outlets(uint16_t outlets[2])
{
    struct stat output, errors;
    outlets[0] = isatty(STDOUT_FILENO) ? WIRE_OUTLET_TERMINAL : WIRE_OUTLET_PIPE;
    outlets[1] = isatty(STDERR_FILENO) ? WIRE_OUTLET_TERMINAL : WIRE_OUTLET_PIPE;
    if (fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
        output.st_dev == errors.st_dev && output.st_ino == errors.st_ino)
        outlets[1] = WIRE_OUTLET_WITH_OUTPUT;
}

struct relay *relay_new(struct session *session)
{
    struct relay *relay = g_new0(struct relay, 1);
    relay->session = session;
    for (int fd = 0; fd < RELAY_WATCHED; fd++)
        relay->streams[fd].held = g_byte_array_new();
    return relay;
}

/* A pipe that polls as ready takes PIPE_BUF bytes without blocking, and no more for certain. */
static void write_output(struct relay *relay, int fd)
{
    struct stream *stream = &relay->streams[fd];
    size_t start = stream->written;
    while (!stream->is_closed && stream->written < stream->held->len &&
           poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 0)) {
        ssize_t count = write(fd, stream->held->data + stream->written,
                              MIN(stream->held->len - stream->written, PIPE_BUF));
        stream->written += MAX(count, 0);
        stream->is_closed = count < 0 && errno != EAGAIN;
        if (stream->is_closed && errno != EPIPE)
            relay->write_error = errno;
    }
    struct wire_taken taken = {fd,
                               stream->is_closed ? WIRE_NONE : (int32_t)(stream->written - start)};
    if (taken.count)
        SESSION_SEND(relay->session, WIRE_TAKEN, &taken);
    if (stream->written * 2 >= stream->held->len) {
        g_byte_array_remove_range(stream->held, 0, stream->written);
        stream->written = 0;
    }
}

void relay_free(struct relay *relay)
{
    for (int fd = 0; relay && fd < RELAY_WATCHED; fd++)
        g_byte_array_unref(relay->streams[fd].held);
    g_free(relay);
}

bool relay_receive(struct relay *relay, struct message *message)
{
    struct cursor *body = &message->body;
    struct wire_taken taken;
    if (message->type == WIRE_TAKEN && cursor_copy(body, &taken, sizeof taken)) {
        relay->streams[STDIN_FILENO].is_closed |= taken.count == WIRE_NONE;
        relay->untaken_input -= MAX(taken.count, 0);
        return relay->untaken_input >= 0;
    }
    struct wire_number fd;
    if (!cursor_copy(body, &fd, sizeof fd) ||
        (fd.value != STDOUT_FILENO && fd.value != STDERR_FILENO))
        return false;
    struct stream *stream = &relay->streams[fd.value];
    if (!stream->is_closed)
        g_byte_array_append(stream->held, body->at, cursor_left(body));
    return stream->held->len - stream->written <= HELD_LIMIT;
}

/* Reading the terminal from the background would stop micprof. */
static bool may_read_input(const struct relay *relay)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return !relay->streams[STDIN_FILENO].is_closed && (foreground < 0 || foreground == getpgrp()) &&
           relay->untaken_input + INPUT_PIECE <= WIRE_INPUT_WINDOW;
}

void relay_watch(const struct relay *relay, struct pollfd ready[RELAY_WATCHED])
{
    ready[STDIN_FILENO] = (struct pollfd){may_read_input(relay) ? STDIN_FILENO : -1, POLLIN, 0};
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        const struct stream *stream = &relay->streams[fd];
        bool is_due = !stream->is_closed && stream->written < stream->held->len;
        ready[fd] = (struct pollfd){is_due ? fd : -1, POLLOUT, 0};
    }
}

static void read_input(struct relay *relay)
{
    char piece[INPUT_PIECE];
    ssize_t count = read(STDIN_FILENO, piece, sizeof piece);
    if (count < 0 && errno == EAGAIN)
        return;
    session_send(relay->session, WIRE_STREAM, &(struct wire_number){STDIN_FILENO},
                 sizeof(struct wire_number), piece, MAX(count, 0));
    relay->untaken_input += MAX(count, 0);
    relay->streams[STDIN_FILENO].is_closed = count <= 0;
}

void relay_serve(struct relay *relay, const struct pollfd ready[RELAY_WATCHED])
{
    if (ready[STDIN_FILENO].revents && may_read_input(relay))
        read_input(relay);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (ready[fd].revents)
            write_output(relay, fd);
}

char *relay_finish(struct relay *relay, bool is_stopped)
{
    const struct signals *signals = relay->session->channel->signals;
    relay->streams[STDIN_FILENO].is_closed = true;
    for (;;) {
        struct pollfd ready[RELAY_WATCHED + 1] = {[RELAY_WATCHED] = {signals->fd, POLLIN, 0}};
        relay_watch(relay, ready);
        if (ready[STDOUT_FILENO].fd < 0 && ready[STDERR_FILENO].fd < 0)
            break;
        if (poll(ready, G_N_ELEMENTS(ready), is_stopped ? PATIENCE_MS : -1) == 0)
            /* If standard error is stuck too, a message would wait there for ever. */
            return poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0)
                       ? g_strdup("nothing read the rest of the command's output, so it is dropped")
                       : NULL;
        is_stopped |= ready[RELAY_WATCHED].revents && signals_next(signals);
        relay_serve(relay, ready);
    }
    return relay->write_error ? g_strdup_printf("some of the command's output is lost: %s",
                                                g_strerror(relay->write_error))
                              : NULL;
}
