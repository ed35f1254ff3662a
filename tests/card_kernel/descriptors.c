#include "tests/card_kernel/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tests/card_kernel/events.h"

struct descriptor *descriptors_find(int fd)
{
    if ((unsigned)fd >= card.descriptors->len)
        return NULL;
    struct descriptor *descriptor = &g_array_index(card.descriptors, struct descriptor, fd);
    return descriptor->type == DESCRIPTOR_FREE ? NULL : descriptor;
}

struct event *descriptors_event(int fd)
{
    const struct descriptor *descriptor = descriptors_find(fd);
    return descriptor && descriptor->type == DESCRIPTOR_EVENT ? descriptor->event : NULL;
}

long descriptors_next(int least)
{
    while (descriptors_find(card.lowest_free_descriptor))
        card.lowest_free_descriptor++;
    int fd = MAX(least, card.lowest_free_descriptor);
    while (descriptors_find(fd))
        fd++;
    return (rlim_t)fd < card.own.descriptors.rlim_cur ? fd : -EMFILE;
}

long descriptors_add(struct descriptor descriptor, int least)
{
    long fd = descriptors_next(least);
    if (fd < 0)
        return fd;
    g_array_set_size(card.descriptors, MAX(card.descriptors->len, fd + 1));
    g_array_index(card.descriptors, struct descriptor, fd) = descriptor;
    card.figures.most_descriptors = MAX(card.figures.most_descriptors, fd + 1);
    return fd;
}

long descriptors_add_real(long real, bool closes_on_exec, int least)
{
    if (real < 0)
        return -errno;
    long fd = descriptors_add(
        (struct descriptor){DESCRIPTOR_REAL, closes_on_exec, .real = (int)real}, least);
    if (fd < 0)
        close((int)real);
    return fd;
}

void descriptors_inherit(int real)
{
    if (fcntl(real, F_GETFD) >= 0 && !descriptors_find(real))
        descriptors_add_real(real, false, real);
}

long descriptors_close(int fd)
{
    struct descriptor *descriptor = descriptors_find(fd);
    if (!descriptor)
        return -EBADF;
    if (descriptor->type == DESCRIPTOR_REAL)
        close(descriptor->real);
    else if (descriptor->type == DESCRIPTOR_EVENT)
        events_release(descriptor->event);
    descriptor->type = DESCRIPTOR_FREE;
    card.lowest_free_descriptor = MIN(card.lowest_free_descriptor, fd);
    return 0;
}

void descriptors_close_all(void)
{
    for (guint fd = 0; fd < card.descriptors->len; fd++)
        descriptors_close((int)fd);
}
