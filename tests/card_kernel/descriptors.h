/* The agent's descriptors. Their numbers are the card's, and only some lead to real ones. */
#pragma once

#include "tests/card_kernel/card.h"

enum descriptor_type {
    DESCRIPTOR_FREE,
    DESCRIPTOR_REAL,
    DESCRIPTOR_EVENT,
    DESCRIPTOR_EPOLL,
    DESCRIPTOR_NODE,
};

struct descriptor {
    enum descriptor_type type;
    bool closes_on_exec, is_link;
    union {
        int real;
        struct event *event;
        struct epoll *epoll;
        struct open_node *node;
    };
};

/* Takes over a real descriptor under its own number, if it is open. */
void descriptors_inherit(int real);

/* The lowest free number from `least` on, or -EMFILE. */
long descriptors_next(int least);
long descriptors_add(struct descriptor descriptor, int least);

/* Wraps the result of a real call that opens something. */
long descriptors_add_real(long real, bool closes_on_exec, int least);

/* NULL if it is not open, or not an event. */
struct descriptor *descriptors_find(int fd);
struct event *descriptors_event(int fd);

long descriptors_close(int fd);
void descriptors_close_all(void);
