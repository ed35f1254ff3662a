#include "host/record/indices_finder.h"

#include "host/binary/code.h"
#include "host/capture/block.h"

enum { REACH_LIMIT = 64 };

struct binary {
    GBytes *bytes;
    struct image *image; /* the worker's alone */
    bool was_opened;
};

struct question {
    struct finding finding; /* first, so that it is freed as the answer */
    struct binary *binary;
};

struct finder {
    GHashTable *binaries; /* by image */
    GThreadPool *worker;
    GAsyncQueue *answers;
    unsigned unanswered;
};

static void add_site(struct finding *finding, const struct image *image, const struct insn *insn,
                     uint64_t sampled_address)
{
    if ((insn->kind != SITE_GATHER && insn->kind != SITE_SCATTER) || finding->count == FINDER_SKID)
        return;
    struct found_site site = {.location = finding->location + (insn->address - sampled_address)};
    const uint8_t *bytes = image_bytes_at(image, insn->address, insn->length);
    memcpy(&site.code, bytes, MIN(insn->length, sizeof site.code));
    memset(&site.code_mask, 0xff, MIN(insn->length, sizeof site.code));
    if (vector_operand_decode(bytes, insn->length, &site.operand))
        finding->sites[finding->count++] = site;
}

static bool holds(const uint32_t *indices, unsigned count, uint32_t index)
{
    for (unsigned i = 0; i < count; i++)
        if (indices[i] == index)
            return true;
    return false;
}

/* Goes back along the control flow, nearest first. */
static void search(struct finding *finding, struct image *image, const struct code *code,
                   uint32_t sampled)
{
    uint32_t reached[REACH_LIMIT] = {sampled};
    unsigned count = 1, next = 0;
    for (int step = 0; step < FINDER_SKID; step++) {
        for (unsigned end = count; next < end; next++) {
            struct index_list before = code_predecessors(code, reached[next]);
            for (uint32_t i = 0; i < before.count && count < REACH_LIMIT; i++)
                if (!holds(reached, count, index_at(before, i)))
                    reached[count++] = index_at(before, i);
        }
    }
    for (unsigned i = 0; i < count; i++)
        add_site(finding, image, &code->insns[reached[i]], code->insns[sampled].address);
}

static void answer(void *item, void *answers)
{
    struct question *question = item;
    struct binary *binary = question->binary;
    if (!binary->was_opened)
        binary->image = image_open((GBytes *[IMAGE_PART_COUNT]){binary->bytes}, NULL);
    binary->was_opened = true;

    uint64_t address = 0;
    bool is_loaded = binary->image &&
                     image_address_of_offset(binary->image,
                                             location_offset(question->finding.location), &address);
    const struct function *function = is_loaded ? image_function_at(binary->image, address) : NULL;
    const struct code *code = function ? code_of(binary->image, function) : NULL;
    int64_t sampled = code ? code_find(code, address) : -1;
    if (sampled >= 0)
        search(&question->finding, binary->image, code, sampled);
    g_async_queue_push(answers, question);
}

static void free_binary(void *data)
{
    struct binary *binary = data;
    image_free(binary->image);
    g_bytes_unref(binary->bytes);
    g_free(binary);
}

struct finder *finder_new(void)
{
    struct finder *finder = g_new0(struct finder, 1);
    finder->binaries = g_hash_table_new_full(NULL, NULL, NULL, free_binary);
    finder->answers = g_async_queue_new_full(g_free);
    finder->worker = g_thread_pool_new(answer, finder->answers, 1, true, NULL);
    return finder;
}

void finder_free(struct finder *finder)
{
    if (!finder)
        return;
    g_thread_pool_free(finder->worker, false, true);
    g_async_queue_unref(finder->answers);
    g_hash_table_unref(finder->binaries);
    g_free(finder);
}

void finder_add_image(struct finder *finder, uint32_t image, GBytes *binary)
{
    struct binary *entry = g_new0(struct binary, 1);
    entry->bytes = g_bytes_ref(binary);
    g_hash_table_insert(finder->binaries, GUINT_TO_POINTER(image), entry);
}

bool finder_ask(struct finder *finder, uint64_t location)
{
    struct binary *binary =
        g_hash_table_lookup(finder->binaries, GUINT_TO_POINTER(location_image(location)));
    if (!binary)
        return false;
    struct question *question = g_new(struct question, 1);
    *question = (struct question){{.location = location}, binary};
    g_thread_pool_push(finder->worker, question, NULL);
    finder->unanswered++;
    return true;
}

struct finding *finder_take(struct finder *finder, int64_t deadline_us)
{
    if (!finder->unanswered)
        return NULL;
    int64_t left_us = deadline_us - g_get_monotonic_time();
    struct finding *finding = g_async_queue_timeout_pop(finder->answers, MAX(left_us, 0));
    finder->unanswered -= finding != NULL;
    return finding;
}
