#include "host/base/lazy_bytes.h"

#include <sys/mman.h>

#include "host/base/parallel.h"

enum { PAGE = 4096, PIECES_FOR_THREADS = 4 };

struct lazy_bytes {
    GBytes *view;
    uint64_t *starts;
    size_t piece_count;
    gsize *is_made; /* for g_once_init */
    piece_maker *make;
    void *context;
};

struct mapping {
    void *start;
    size_t size;
};

static void unmap(void *data)
{
    g_autofree struct mapping *mapping = data;
    munmap(mapping->start, mapping->size);
}

static GBytes *untouched_zeroes(size_t size)
{
    struct mapping mapping = {mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                              size + 1};
    if (mapping.start == MAP_FAILED)
        g_error("failed to allocate %zu bytes", size);
    return g_bytes_new_with_free_func(mapping.start, size, unmap,
                                      g_memdup2(&mapping, sizeof mapping));
}

struct lazy_bytes *lazy_bytes_new(uint64_t *starts, size_t piece_count, piece_maker *make,
                                  void *context)
{
    struct lazy_bytes *lazy = g_new(struct lazy_bytes, 1);
    *lazy = (struct lazy_bytes){untouched_zeroes(starts[piece_count]),
                                starts,
                                piece_count,
                                g_new0(gsize, piece_count),
                                make,
                                context};
    return lazy;
}

struct lazy_bytes *lazy_bytes_of(GBytes *bytes)
{
    return bytes ? g_memdup2(&(struct lazy_bytes){g_bytes_ref(bytes)}, sizeof(struct lazy_bytes))
                 : NULL;
}

void lazy_bytes_free(struct lazy_bytes *lazy)
{
    if (!lazy)
        return;
    g_bytes_unref(lazy->view);
    g_free(lazy->starts);
    g_free(lazy->is_made);
    g_free(lazy->context);
    g_free(lazy);
}

GBytes *lazy_bytes_view(const struct lazy_bytes *lazy)
{
    return lazy->view;
}

static size_t piece_at(const struct lazy_bytes *lazy, uint64_t offset)
{
    size_t piece = 0;
    for (size_t count = lazy->piece_count; count > 1; count -= count / 2)
        piece += lazy->starts[piece + count / 2] <= offset ? count / 2 : 0;
    return piece;
}

/* The pieces that hold some bytes. */
struct need {
    struct lazy_bytes *lazy;
    size_t first, count, missing;
};

static struct need need_for(struct lazy_bytes *lazy, uint64_t offset, uint64_t size)
{
    struct need need = {lazy, piece_at(lazy, offset)};
    for (size_t piece = need.first;
         size && piece < lazy->piece_count && lazy->starts[piece] < offset + size;
         piece++, need.count++)
        need.missing += !g_atomic_pointer_get(&lazy->is_made[piece]);
    return need;
}

static uint8_t *byte_at(const struct lazy_bytes *lazy, uint64_t offset)
{
    return (uint8_t *)g_bytes_get_data(lazy->view, NULL) + offset;
}

static uint64_t size_of(const struct lazy_bytes *lazy, size_t piece)
{
    return lazy->starts[piece + 1] - lazy->starts[piece];
}

static void make_at(const struct lazy_bytes *lazy, size_t piece, uint8_t *out)
{
    if (!lazy->make(lazy->context, piece, out))
        memset(out, 0, size_of(lazy, piece));
}

static void make_piece(size_t index, void *context)
{
    const struct need *need = context;
    struct lazy_bytes *lazy = need->lazy;
    size_t piece = need->first + index;
    if (!g_once_init_enter(&lazy->is_made[piece]))
        return;
    uint64_t start = lazy->starts[piece];
    madvise(byte_at(lazy, start - start % PAGE), size_of(lazy, piece) + start % PAGE,
            MADV_POPULATE_WRITE); /* spares the faults */
    make_at(lazy, piece, byte_at(lazy, start));
    g_once_init_leave(&lazy->is_made[piece], true);
}

void lazy_bytes_need(struct lazy_bytes *lazy, uint64_t offset, uint64_t size)
{
    struct need need = need_for(lazy, offset, size);
    if (need.missing)
        parallel_in_order(need.count, need.missing / PIECES_FOR_THREADS + 1, make_piece, NULL,
                          &need);
}

const uint8_t *lazy_bytes_borrow(struct lazy_bytes *lazy, uint64_t offset, uint64_t size,
                                 void **copy)
{
    struct need need = need_for(lazy, offset, size);
    *copy = NULL;
    if (!need.missing)
        return byte_at(lazy, offset);
    uint64_t start = lazy->starts[need.first];
    uint8_t *out = *copy = g_malloc(lazy->starts[need.first + need.count] - start);
    for (size_t piece = need.first; piece < need.first + need.count; out += size_of(lazy, piece++))
        if (g_atomic_pointer_get(&lazy->is_made[piece]))
            memcpy(out, byte_at(lazy, lazy->starts[piece]), size_of(lazy, piece));
        else
            make_at(lazy, piece, out);
    return (uint8_t *)*copy + (offset - start);
}

GBytes *lazy_bytes_whole(struct lazy_bytes *lazy)
{
    lazy_bytes_need(lazy, 0, g_bytes_get_size(lazy->view));
    return lazy->view;
}
