#include "mic_agent/link.h"

#include <linux/uio.h>

#include "mic_agent/runtime.h"
#include "mic_agent/sys.h"

enum { QUEUE_SIZE = 56 << 20 };

static int from_host, to_host;
static bool is_up;

static uint8_t *queue;
static size_t sent, queued;

static uint8_t *inbox;
static size_t received;

static bool take_over(int fd)
{
    return SYS(fcntl, fd, F_SETFD, FD_CLOEXEC) == 0 && SYS(fcntl, fd, F_SETFL, O_NONBLOCK) == 0;
}

void link_open(int input, int output)
{
    from_host = input;
    to_host = output;
    is_up = take_over(input) && take_over(output);
    inbox = sys_allocate(sizeof(struct wire_header) + WIRE_MESSAGE_LIMIT + 1);
    queue = sys_allocate(QUEUE_SIZE);
    queued = sizeof WIRE_GREETING - 1;
    memcpy(queue, WIRE_GREETING, queued);
}

void link_watch(struct pollfd ready[LINK_WATCHED], bool has_more_to_send)
{
    ready[0] = (struct pollfd){.fd = from_host, .events = POLLIN};
    ready[1] =
        (struct pollfd){.fd = link_backlog() || has_more_to_send ? to_host : -1, .events = POLLOUT};
}

bool link_is_up(void)
{
    return is_up;
}

void link_drop(void)
{
    is_up = false;
}

size_t link_backlog(void)
{
    return queued - sent;
}

void link_flush(void)
{
    while (is_up && sent < queued) {
        long count = SYS(write, to_host, queue + sent, queued - sent);
        if (count == -EAGAIN)
            return;
        if (count < 0)
            is_up = false;
        else
            sent += count;
    }
    sent = queued = 0;
}

/* Waits only when half the queue is unsent. Samples are dropped long before that. */
static void make_room(void)
{
    struct pollfd writable = {.fd = to_host, .events = POLLOUT};
    while (link_backlog() > sent) {
        SYS(poll, &writable, 1, -1);
        link_flush();
    }
    memcpy(queue, queue + sent, link_backlog());
    queued -= sent;
    sent = 0;
}

uint8_t *link_begin(size_t limit)
{
    if (queued + sizeof(struct wire_header) + limit > QUEUE_SIZE)
        make_room();
    return queue + queued + sizeof(struct wire_header);
}

void link_end(enum wire_type type, size_t size)
{
    struct wire_header header = {type, size};
    memcpy(queue + queued, &header, sizeof header);
    queued += sizeof header + size;
}

void link_send(enum wire_type type, const void *head, size_t head_size, const char *tail)
{
    size_t tail_size = strlen(tail);
    uint8_t *body = link_begin(head_size + tail_size + 1);
    memcpy(body, head, head_size);
    memcpy(body + head_size, tail, tail_size + 1); /* the NUL is not sent */
    link_end(type, head_size + tail_size);
}

void link_send_number(enum wire_type type, int value)
{
    LINK_SEND(type, &(struct wire_number){value});
}

/* The kernel's headers leave these structs and numbers to the C library. */
bool link_lend(int fd)
{
    enum { SOL_SOCKET = 1, SCM_RIGHTS = 1 };
    struct rights {
        size_t size;
        int level, type, fd;
    } rights = {offsetof(struct rights, fd) + sizeof fd, SOL_SOCKET, SCM_RIGHTS, fd};
    struct iovec byte = {&fd, 1};
    struct {
        void *name;
        int name_size;
        struct iovec *pieces;
        size_t piece_count;
        struct rights *control;
        size_t control_size;
        int flags;
    } message = {
        .pieces = &byte, .piece_count = 1, .control = &rights, .control_size = sizeof rights};
    if (SYS(sendmsg, from_host, &message) < 0)
        return false;
    link_send(WIRE_LENT, "", 0, "");
    return true;
}

static bool fill_inbox(size_t size)
{
    while (is_up && received < size) {
        long count = SYS(read, from_host, inbox + received, size - received);
        if (count == -EAGAIN)
            break;
        if (count <= 0)
            is_up = false;
        else
            received += count;
    }
    return received >= size;
}

void *link_receive(struct wire_header *header)
{
    if (!fill_inbox(sizeof *header))
        return NULL;
    memcpy(header, inbox, sizeof *header);
    if (header->size > WIRE_MESSAGE_LIMIT) {
        is_up = false;
        return NULL;
    }
    if (!fill_inbox(sizeof *header + header->size))
        return NULL;
    inbox[received] = '\0';
    received = 0;
    return inbox + sizeof *header;
}
