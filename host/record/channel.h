/* Bytes to and from a child process: the agent itself, or the remote shell that leads to it. */
#pragma once

#include <glib.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/record/signals.h"

enum { CHANNEL_WATCHED = 3 };

struct channel {
    const struct signals *signals;
    char *name;        /* of what is at the far end, for errors */
    GByteArray *inbox; /* the reader removes what it has used */
    int patience_ms;   /* after a signal, channel_wait fails once it has heard nothing for this long
                        */
    int64_t heard_us;  /* the monotonic time of the last bytes */
    bool is_interrupted; /* it is not expected to end by itself */
    bool is_broken;      /* the far end has closed it */

    pid_t child;
    int fd;         /* a socket, to write to */
    int input;      /* the same, or from a local agent a pipe, which costs it less */
    int complaints; /* a remote shell's standard error, or -1 */
    GByteArray *outbox;
};

/* The agent inherits all that the command is to inherit. */
struct channel *channel_to_agent(const char *agent, const struct signals *signals, GError **error);

/* Runs `words` with the channel as its standard input and output. Its errors pass through. */
struct channel *channel_to_shell(char *const *words, const char *destination,
                                 const struct signals *signals, GError **error);

/* Closes the channel, and gives the child time to end. Returns its wait status. */
int channel_close(struct channel *channel);
void channel_free(struct channel *channel);
DEFINE_AUTO(channel)

/* Queues bytes and never waits. A channel that has broken shows at the next read. */
void channel_send(struct channel *channel, const void *bytes, size_t size);
size_t channel_backlog(const struct channel *channel);

/* The descriptor that a local agent has passed with WIRE_LENT, or -1. */
int channel_borrow(struct channel *channel);

/* For the caller's own poll. channel_serve fails when the channel has closed. */
void channel_watch(const struct channel *channel, struct pollfd ready[CHANNEL_WATCHED]);
bool channel_serve(struct channel *channel, const struct pollfd ready[CHANNEL_WATCHED],
                   GError **error);

/* Waits until something has been read or written. */
bool channel_wait(struct channel *channel, GError **error);
