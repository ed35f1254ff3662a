#include "host/import/perf_tasks.h"

enum {
    ID_FIELD_SIZE = 24,          /* a build id's room, in a mapping and in the header's list */
    MISC_BUILD_ID_SIZE = 1 << 15 /* in that list, the byte after the id is its size */
};

struct build_id {
    uint32_t size;
    uint8_t bytes[WIRE_BUILD_ID_LIMIT];
};

struct perf_tasks {
    struct assembler *assembler;
    GHashTable *build_ids;   /* struct build_id, by path */
    struct numbering inodes; /* an inode's number here is the handle of its file */
};

static bool is_user_mode(uint16_t misc)
{
    return (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
}

static void read_build_ids(struct perf_tasks *tasks, struct cursor section)
{
    struct perf_event_header header;
    while (cursor_copy(&section, &header, sizeof header)) {
        struct cursor entry = perf_take_part(&section, header.size - sizeof header);
        perf_take32(&entry); /* the machine */
        struct cursor field = perf_take_part(&entry, ID_FIELD_SIZE);
        struct build_id id;
        cursor_copy(&field, id.bytes, sizeof id.bytes);
        id.size = header.misc & MISC_BUILD_ID_SIZE ? perf_take(&field, 1) : sizeof id.bytes;
        if (!entry.failed && is_user_mode(header.misc))
            g_hash_table_insert(tasks->build_ids, perf_text(entry), g_memdup2(&id, sizeof id));
    }
}

struct perf_tasks *perf_tasks_new(const struct perf_file *file, struct assembler *assembler)
{
    struct perf_tasks *tasks = g_new(struct perf_tasks, 1);
    tasks->assembler = assembler;
    tasks->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    numbering_init(&tasks->inodes, 0);
    read_build_ids(tasks, file->features[FEATURE_BUILD_ID]);
    return tasks;
}

void perf_tasks_free(struct perf_tasks *tasks)
{
    if (!tasks)
        return;
    g_hash_table_unref(tasks->build_ids);
    numbering_clear(&tasks->inodes);
    g_free(tasks);
}

/* MMAP2 names its file by build id or by device and inode. Gives the inode, or 0. */
static uint64_t take_identity(struct perf_record *record, struct build_id *id)
{
    struct cursor field = perf_take_part(&record->body, ID_FIELD_SIZE);
    perf_take64(&record->body); /* protection and flags */
    if (!(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
        perf_take64(&field);
        return perf_take64(&field);
    }
    id->size = (uint8_t)perf_take32(&field);
    cursor_copy(&field, id->bytes, sizeof id->bytes);
    return 0;
}

static void add_map(struct perf_tasks *tasks, struct perf_record *record, uint64_t time)
{
    struct cursor *body = &record->body;
    struct wire_map map = {.time = time, .pid = (int32_t)perf_take64(body)};
    map.start = perf_take64(body);
    map.size = perf_take64(body);
    map.offset = perf_take64(body);
    struct build_id id = {0};
    uint64_t inode = record->type == PERF_RECORD_MMAP2 ? take_identity(record, &id) : 0;
    if (body->failed || !is_user_mode(record->misc) || record->misc & PERF_RECORD_MISC_MMAP_DATA)
        return;

    g_autofree char *path = perf_text(*body);
    const struct build_id *listed = g_hash_table_lookup(tasks->build_ids, path);
    if (!id.size && listed)
        id = *listed;
    map.build_id_size = id.size;
    memcpy(map.build_id, id.bytes, sizeof id.bytes);
    map.file = (int32_t)numbering_add(&tasks->inodes, id.size ? 0 : inode);
    assembler_map(tasks->assembler, &map, path);
}

static void add_fork(struct perf_tasks *tasks, struct perf_record *record, uint64_t time)
{
    struct wire_fork fork = {.time = time};
    fork.pid = (int32_t)perf_take32(&record->body);
    fork.parent_pid = (int32_t)perf_take32(&record->body);
    fork.tid = (int32_t)perf_take32(&record->body);
    fork.parent_tid = (int32_t)perf_take32(&record->body);
    /* perf marks the forks that it makes up for running tasks, whose mappings are their own. */
    if (!record->body.failed && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
        assembler_fork(tasks->assembler, &fork);
}

static void add_exit(struct perf_tasks *tasks, struct perf_record *record, uint64_t time)
{
    struct wire_exit end = {.time = time};
    end.pid = (int32_t)perf_take64(&record->body); /* each with its parent's */
    end.tid = (int32_t)perf_take64(&record->body);
    if (!record->body.failed)
        assembler_exit(tasks->assembler, &end);
}

static void add_name(struct perf_tasks *tasks, struct perf_record *record, uint64_t time)
{
    struct wire_name name = {.time = time, .is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC};
    name.pid = (int32_t)perf_take32(&record->body);
    name.tid = (int32_t)perf_take32(&record->body);
    cursor_copy(&record->body, name.name, MIN(cursor_left(&record->body), sizeof name.name));
    if (!record->body.failed)
        assembler_name(tasks->assembler, &name);
}

bool perf_tasks_wants(uint32_t record_type)
{
    return record_type == PERF_RECORD_MMAP || record_type == PERF_RECORD_MMAP2 ||
           record_type == PERF_RECORD_FORK || record_type == PERF_RECORD_EXIT ||
           record_type == PERF_RECORD_COMM;
}

bool perf_tasks_add(struct perf_tasks *tasks, struct perf_record *record, uint64_t time)
{
    if (record->type == PERF_RECORD_FORK)
        add_fork(tasks, record, time);
    else if (record->type == PERF_RECORD_EXIT)
        add_exit(tasks, record, time);
    else if (record->type == PERF_RECORD_COMM)
        add_name(tasks, record, time);
    else
        add_map(tasks, record, time);
    return !record->body.failed;
}

uint64_t perf_tasks_inode(const struct perf_tasks *tasks, const struct mapped_file *file)
{
    return tasks->inodes.keys[file->handle];
}
