/* Several captures, such as those of an MPI job's ranks, read as one.
 *
 * The merged capture numbers threads, CPUs, cores and images afresh: a thread is an input and a
 * tid, a CPU is a host and a number, and images with the same content are one. Each input's times
 * count from its own start, as the hosts' clocks need not agree.
 *
 * All but merge_captures take a plain capture too, as a merge of itself alone.
 */
#pragma once

#include "host/capture/capture.h"

/* Takes over the captures, which need their `path`, even if it fails. The result has the events
 * that all of them recorded alike; `event`, or with NULL the first input's first, must be one. */
struct capture *merge_captures(GPtrArray *captures, const char *event, GError **error);

/* The members are in the order of their ranks; those with none come last. */
unsigned merge_member_count(const struct capture *capture);
const struct capture *merge_member(const struct capture *capture, unsigned member);

/* A member's own index for one of the merged events. */
uint32_t merge_member_event(const struct capture *capture, unsigned member, uint32_t event);

/* Members with the same host name and the same CPUs share a host. */
unsigned merge_host_count(const struct capture *capture);
unsigned merge_host_of(const struct capture *capture, unsigned member);

/* Something as its own capture knows it. For a CPU or a core, that is its host's first member. */
struct origin {
    unsigned member;
    const struct run *run; /* the member's; NULL for a CPU or core of NO_ID */
    int64_t id;
};

struct origin merge_thread(const struct capture *capture, int64_t tid); /* or a process */
struct origin merge_cpu(const struct capture *capture, int64_t cpu);
struct origin merge_core(const struct capture *capture, int64_t core);

/* The merged number of a member's thread, or of a CPU or core of its host. */
int32_t merge_thread_number(struct capture *capture, unsigned member, int32_t tid);
int32_t merge_cpu_number(const struct capture *capture, unsigned member, int32_t cpu);
uint32_t merge_core_number(const struct capture *capture, unsigned member, uint32_t core);
uint64_t merge_location(const struct capture *capture, unsigned member, uint64_t location);

/* For damage that shows only when a member's samples are read. */
void merge_note_damage(struct capture *capture, unsigned member, size_t offset, size_t size,
                       enum frame_type type);

/* For capture_free. */
void merge_free(struct merge *merge);
