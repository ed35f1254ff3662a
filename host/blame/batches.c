#include "host/blame/batches.h"

#include "host/base/parallel.h"

enum { BATCH_LANDINGS = 400 };

struct batch {
    uint32_t first, count;
    struct verdict *verdict;
};

struct batches {
    const struct transfers *transfers;
    const struct landing *landings;
    const struct graph_plan *plan;
    struct verdict *(*trace)(const struct graph *, const void *);
    const void *context;
    struct batch *all;
};

static void trace_batch(size_t index, void *context)
{
    const struct batches *batches = context;
    struct batch *batch = &batches->all[index];
    AUTO(graph) *graph = graph_build(batches->transfers, batches->landings + batch->first,
                                     batch->count, batches->plan);
    batch->verdict = batches->trace(graph, batches->context);
}

static void join_batch(struct verdict *joined, const struct batch *batch)
{
    AUTO(verdict) *verdict = batch->verdict;
    for (uint32_t i = 1; i <= batch->count; i++)
        joined->first_share[batch->first + i] = joined->shares->len + verdict->first_share[i];
    g_array_append_vals(joined->shares, verdict->shares->data, verdict->shares->len);
    joined->skid = verdict->skid;
}

struct verdict *batches_trace(const struct transfers *transfers, const struct landing *landings,
                              uint32_t count, const struct graph_plan *plan,
                              struct verdict *(*trace)(const struct graph *, const void *context),
                              const void *context)
{
    g_autofree struct batch *all = g_new(struct batch, count / BATCH_LANDINGS + 1);
    uint32_t batch_count = 0, share_count = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        end = MIN(first + BATCH_LANDINGS, count);
        while (end < count && landings[end].point.code == landings[end - 1].point.code)
            end++;
        all[batch_count++] = (struct batch){first, end - first};
    }
    parallel_for(batch_count, trace_batch,
                 &(struct batches){transfers, landings, plan, trace, context, all});

    for (uint32_t i = 0; i < batch_count; i++)
        share_count += all[i].verdict->shares->len;
    struct verdict *joined = verdict_new(count, share_count);
    for (uint32_t i = 0; i < batch_count; i++)
        join_batch(joined, &all[i]);
    return joined;
}
