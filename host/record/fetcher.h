/* Brings sampled images and their debug files from the target into the capture, one at a time. */
#pragma once

#include "host/capture/assembler.h"
#include "host/record/indices.h"
#include "host/record/origins.h"
#include "host/record/target.h"

struct fetcher;

/* `indices`, unless it is NULL, gets each binary too. */
struct fetcher *fetcher_new(struct target *target, struct writer *writer,
                            const struct origins *origins, struct indices *indices);
void fetcher_free(struct fetcher *fetcher);

/* The file must outlive the fetcher. */
void fetcher_add(struct fetcher *fetcher, const struct mapped_file *file);

/* Takes a WIRE_CHUNK, WIRE_LENT or WIRE_FETCHED. False if none was due. */
bool fetcher_receive(struct fetcher *fetcher, struct message *message);

/* Reads one piece of a file that is on this machine, so that samples never wait for all of it. True
 * if there is more to read. */
bool fetcher_read_on(struct fetcher *fetcher);

bool fetcher_is_idle(const struct fetcher *fetcher);
