#include "host/binary/slices.h"

#include "host/base/parallel.h"
#include "host/binary/ranges.h"

enum { SLICE_SIZE = 1 << 20 };

struct slices {
    const struct elf_file *file;
    const struct slice_search *search;
    GArray *ranges;
    GArray **found; /* for each */
};

static void search_slice(size_t index, void *context)
{
    const struct slices *slices = context;
    const struct range *range = &g_array_index(slices->ranges, struct range, index);
    g_autofree void *copy = NULL;
    struct span bytes =
        elf_file_borrow(slices->file, range->start, range->end - range->start, &copy);
    slices->found[index] = g_array_new(false, false, slices->search->found_size);
    slices->search->search(bytes, range->start, slices->found[index], slices->search->context);
}

GArray *slices_search(const struct elf_file *file, const struct slice_search *search)
{
    g_autoptr(GArray) ranges = ranges_new();
    for (guint i = 0; i < file->code->len; i++) {
        const struct range *code = &g_array_index(file->code, struct range, i);
        for (uint64_t done = 0, size = code->end - code->start; done < size; done += SLICE_SIZE)
            ranges_add(ranges, code->start + done,
                       code->start + MIN(done + SLICE_SIZE + search->pattern_size - 1, size), 0);
    }
    g_autofree GArray **found = g_new(GArray *, ranges->len);
    parallel_for(ranges->len, search_slice, &(struct slices){file, search, ranges, found});

    GArray *all = g_array_new(false, false, search->found_size);
    for (guint i = 0; i < ranges->len; i++) {
        g_array_append_vals(all, found[i]->data, found[i]->len);
        g_array_unref(found[i]);
    }
    return all;
}
