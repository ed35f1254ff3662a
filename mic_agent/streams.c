#include "mic_agent/streams.h"

#include <asm/ioctls.h>
#include <asm/termbits.h>

#include "mic_agent/link.h"
#include "mic_agent/runtime.h"
#include "mic_agent/text.h"

enum { INPUT, OUTPUT, ERROR, READ_SIZE = 64 << 10, LARGEST_PIPE = 1 << 20 };

static bool is_relayed;

static struct stream {
    int own_end, command_end;
    long untaken;
} streams[STREAM_COUNT] = {{-1, -1}, {-1, -1}, {-1, -1}};

/* A circle, which the host never overfills. */
static uint8_t input[WIRE_INPUT_WINDOW];
static size_t input_written, input_received;
static bool input_has_ended;

void streams_relay(void)
{
    is_relayed = true;
}

bool streams_are_relayed(void)
{
    return is_relayed;
}

static void close_end(int *end)
{
    if (*end >= 0)
        SYS(close, *end);
    *end = -1;
}

/* At a terminal a program flushes each line, as its user expects. */
static bool open_terminal(struct stream *stream)
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    int number = 0;
    stream->own_end = SYS(open, "/dev/ptmx", flags);
    SYS(ioctl, stream->own_end, TIOCSPTLCK, &number);
    if (SYS(ioctl, stream->own_end, TIOCGPTN, &number) == 0) {
        struct path path = {0};
        path_add(&path, "/dev/pts/");
        path_add_number(&path, number, 10);
        stream->command_end = SYS(open, path.text, flags);
    }
    struct termios modes = {0};
    if (SYS(ioctl, stream->command_end, TCGETS, &modes) < 0) {
        close_end(&stream->own_end);
        return false;
    }
    modes.c_oflag &= ~OPOST; /* the user's terminal does that */
    SYS(ioctl, stream->command_end, TCSETS, &modes);
    return true;
}

long streams_open(const uint16_t outlets[2])
{
    for (int i = INPUT; i <= ERROR; i++) {
        enum wire_outlet outlet = i == INPUT ? WIRE_OUTLET_PIPE : outlets[i - OUTPUT];
        if (outlet == WIRE_OUTLET_WITH_OUTPUT)
            continue;
        if (outlet != WIRE_OUTLET_TERMINAL || !open_terminal(&streams[i])) {
            int ends[2] = {0};
            long error = SYS(pipe2, ends, O_CLOEXEC);
            if (error)
                return error;
            streams[i] = (struct stream){ends[i == INPUT], ends[i != INPUT]};
        }
        SYS(fcntl, streams[i].own_end, F_SETFL, O_NONBLOCK);
    }
    return 0;
}

void streams_connect_command(void)
{
    for (int i = INPUT; i <= ERROR; i++)
        SYS(dup2, streams[i].command_end < 0 ? OUTPUT : streams[i].command_end, i);
}

void streams_leave_to_command(void)
{
    for (int i = INPUT; i <= ERROR; i++)
        close_end(&streams[i].command_end);
}

void streams_watch(struct pollfd ready[STREAM_COUNT])
{
    bool has_input = input_written < input_received || input_has_ended;
    ready[INPUT] = (struct pollfd){has_input ? streams[INPUT].own_end : -1, POLLOUT};
    for (int i = OUTPUT; i <= ERROR; i++)
        ready[i] = (struct pollfd){
            streams[i].untaken < WIRE_OUTPUT_WINDOW ? streams[i].own_end : -1, POLLIN};
}

static size_t piece_of_input(size_t position, size_t size)
{
    size_t to_the_end = sizeof input - position % sizeof input;
    return size < to_the_end ? size : to_the_end;
}

static void write_input(void)
{
    size_t size = piece_of_input(input_written, input_received - input_written);
    long count =
        size ? SYS(write, streams[INPUT].own_end, input + input_written % sizeof input, size) : 0;
    if (count == -EAGAIN)
        return;
    if (count > 0)
        input_written += count;
    else
        close_end(&streams[INPUT].own_end);
    LINK_SEND(WIRE_TAKEN, (&(struct wire_taken){INPUT, count > 0 ? count : WIRE_NONE}));
}

static long send_output(int number)
{
    struct wire_number head = {number};
    uint8_t *body = link_begin(sizeof head + READ_SIZE);
    long count = SYS(read, streams[number].own_end, body + sizeof head, READ_SIZE);
    if (count > 0) {
        memcpy(body, &head, sizeof head);
        link_end(WIRE_STREAM, sizeof head + count);
        streams[number].untaken += count;
    } else if (count != -EAGAIN) {
        close_end(&streams[number].own_end);
    }
    return count;
}

void streams_serve(const struct pollfd ready[STREAM_COUNT])
{
    if (ready[INPUT].revents)
        write_input();
    for (int i = OUTPUT; i <= ERROR; i++)
        if (ready[i].revents)
            send_output(i);
}

void streams_take_input(const void *bytes, size_t size)
{
    input_has_ended = !size;
    if (size > sizeof input - (input_received - input_written))
        return;
    size_t first = piece_of_input(input_received, size);
    memcpy(input + input_received % sizeof input, bytes, first);
    memcpy(input, (const uint8_t *)bytes + first, size - first);
    input_received += size;
}

void streams_note_taken(const struct wire_taken *taken)
{
    struct stream *stream = &streams[taken->stream == OUTPUT ? OUTPUT : ERROR];
    if (taken->count == WIRE_NONE)
        close_end(&stream->own_end);
    else
        stream->untaken -= taken->count;
}

void streams_finish(void)
{
    for (int i = OUTPUT; i <= ERROR; i++) {
        /* A child of the command may write for ever. */
        for (long sent = 0, count = 1; count > 0 && sent <= LARGEST_PIPE; sent += count)
            count = streams[i].own_end < 0 ? 0 : send_output(i);
        close_end(&streams[i].own_end);
    }
    close_end(&streams[INPUT].own_end);
}
