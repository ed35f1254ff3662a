/* The program on the host whose card processes are sampled. A local agent runs it. */
#pragma once

#include "host/record/request.h"
#include "host/record/target.h"

struct offloader {
    struct target *host;
    int pid;
    bool has_ended;
    int wait_status;
    unsigned card_processes;
};

struct offloader *offloader_start(const struct endpoint *card, const struct request *request,
                                  const struct signals *signals, GError **error);
void offloader_free(struct offloader *offloader);
DEFINE_AUTO(offloader)

/* Handles the messages that its session has read. */
void offloader_consume(struct offloader *offloader);

/* Tells the card whether a process there works for the program or one of its descendants. */
void offloader_judge(struct offloader *offloader, struct session *card,
                     const struct wire_offloaded *process);
