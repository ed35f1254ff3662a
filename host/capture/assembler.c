#include "host/capture/assembler.h"

#include "host/base/numbering.h"
#include "host/base/order.h"
#include "host/capture/address_spaces.h"

static const char deleted_mark[] = " (deleted)";

struct thread {
    int32_t pid;
    bool is_sampled, is_unwritten;
    uint64_t born, named, execed, mapped,
        ended; /* the latest of each, so their order does not matter */
    char name[WIRE_NAME_SIZE + 1];
};

/* A rename or, with a parent, a birth. */
struct naming {
    uint64_t time;
    int32_t tid, parent_tid;
    char name[WIRE_NAME_SIZE];
};

struct assembler {
    struct writer *writer;
    void (*on_sampled)(const struct mapped_file *, void *);
    void *context;

    struct address_spaces *spaces;
    GHashTable *files;
    struct mapped_file *kernel;
    uint64_t earliest_time;
    uint64_t rescan_time; /* of the latest, or 0 */

    struct numbering threads;
    GArray *namings;
    GArray *unwritten; /* tids */
    int32_t last_tid;
};

static void free_file(void *data)
{
    struct mapped_file *file = data;
    g_free(file->path);
    g_free(file->build_id);
    g_free(file);
}

static struct mapped_file *file_named(struct assembler *assembler, const char *path,
                                      const char *build_id, int32_t handle)
{
    g_autofree char *key = g_strdup_printf("%d %s %s", handle, build_id, path);
    struct mapped_file *file = g_hash_table_lookup(assembler->files, key);
    if (!file) {
        file = g_new(struct mapped_file, 1);
        *file = (struct mapped_file){g_strdup(path), g_strdup(build_id), handle, NO_IMAGE};
        if (g_str_has_suffix(path, deleted_mark))
            file->path[strlen(path) - strlen(deleted_mark)] = '\0';
        g_hash_table_insert(assembler->files, g_steal_pointer(&key), file);
    }
    return file;
}

struct assembler *assembler_new(struct writer *writer,
                                void (*on_sampled)(const struct mapped_file *, void *),
                                void *context)
{
    struct assembler *assembler = g_new(struct assembler, 1);
    *assembler = (struct assembler){
        .writer = writer,
        .on_sampled = on_sampled,
        .context = context,
        .spaces = address_spaces_new(),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file),
        .earliest_time = UINT64_MAX,
        .namings = g_array_new(false, false, sizeof(struct naming)),
        .unwritten = g_array_new(false, false, sizeof(int32_t)),
        .last_tid = NO_ID,
    };
    numbering_init(&assembler->threads, sizeof(struct thread));
    assembler->kernel = file_named(assembler, "[kernel]", "", WIRE_NONE);
    return assembler;
}

void assembler_free(struct assembler *assembler)
{
    if (!assembler)
        return;
    address_spaces_free(assembler->spaces);
    g_hash_table_unref(assembler->files);
    numbering_clear(&assembler->threads);
    g_array_unref(assembler->namings);
    g_array_unref(assembler->unwritten);
    g_free(assembler);
}

static void note_time(struct assembler *assembler, uint64_t time)
{
    if (time && time < assembler->earliest_time)
        assembler->earliest_time = time;
}

/* The thread, which will be written again. */
static struct thread *change_thread(struct assembler *assembler, int32_t tid, int32_t pid)
{
    struct thread *thread = numbering_at(&assembler->threads, (uint32_t)tid);
    if (!thread->is_unwritten)
        g_array_append_val(assembler->unwritten, tid);
    thread->is_unwritten = true;
    thread->pid = pid;
    return thread;
}

/* Code in memory that no file backs was made at run time. */
static const char *name_of_fileless(const char *path)
{
    static const char *const anonymous[] = {"//anon", "/memfd:", "/dev/zero", "/anon_hugepage",
                                            "/SYSV"};
    if (strcmp(path, "[vdso]") == 0 || strcmp(path, "[vsyscall]") == 0)
        return "[vdso]";
    for (size_t i = 0; i < G_N_ELEMENTS(anonymous); i++)
        if (g_str_has_prefix(path, anonymous[i]))
            return "[jit]";
    return path[0] == '/' ? NULL : "[jit]";
}

void assembler_rescan(struct assembler *assembler, const struct wire_rescan *rescan)
{
    assembler->rescan_time = rescan->time;
}

static bool is_within(const struct mapping *part, const struct mapping *whole)
{
    const struct mapped_file *one = part->file, *other = whole->file;
    return strcmp(one->path, other->path) == 0 && part->start >= whole->start &&
           part->start + part->size <= whole->start + whole->size &&
           (one->path[0] == '[' || part->start - part->offset == whole->start - whole->offset);
}

/* Where nothing was known to be, a mapping from /proc explains earlier samples too. */
static void add_found(struct assembler *assembler, int32_t pid, const struct mapping *found)
{
    struct address_spaces *spaces = assembler->spaces;
    const struct mapping *known =
        address_spaces_find(spaces, pid, UINT64_MAX, found->start)
            ?: address_spaces_find(spaces, pid, UINT64_MAX, found->start + found->size - 1);
    if (!known || !is_within(found, known))
        address_spaces_map(spaces, pid, known ? assembler->rescan_time : 0, found);
}

void assembler_map(struct assembler *assembler, const struct wire_map *map, const char *path)
{
    char build_id[2 * WIRE_BUILD_ID_LIMIT + 1] = "";
    for (size_t i = 0; i < MIN(map->build_id_size, WIRE_BUILD_ID_LIMIT); i++)
        for (size_t half = 0; half < 2; half++)
            build_id[2 * i + half] = "0123456789abcdef"[map->build_id[i] >> (half ? 0 : 4) & 15];

    /* A library loaded from a memfd is a real ELF file, and its build id shows that. */
    const char *fileless = *build_id && path[0] == '/' ? NULL : name_of_fileless(path);
    struct mapping mapping = {map->start, map->size, map->offset,
                              fileless ? file_named(assembler, fileless, "", WIRE_NONE)
                                       : file_named(assembler, path, build_id, map->file)};
    if (!map->time && assembler->rescan_time)
        add_found(assembler, map->pid, &mapping);
    else
        address_spaces_map(assembler->spaces, map->pid, map->time, &mapping);
    struct thread *leader = change_thread(assembler, map->pid, map->pid);
    leader->mapped = MAX(leader->mapped, map->time);
    note_time(assembler, map->time);
}

void assembler_fork(struct assembler *assembler, const struct wire_fork *fork)
{
    if (fork->pid != fork->parent_pid)
        address_spaces_fork(assembler->spaces, fork->pid, fork->time, fork->parent_pid);
    struct naming birth = {.time = fork->time, .tid = fork->tid, .parent_tid = fork->parent_tid};
    g_array_append_val(assembler->namings, birth);
    struct thread *thread = change_thread(assembler, fork->tid, fork->pid);
    thread->born = MAX(thread->born, fork->time);
    note_time(assembler, fork->time);
}

void assembler_exit(struct assembler *assembler, const struct wire_exit *end)
{
    if (end->tid == NO_ID)
        return; /* it had been reaped already */
    struct thread *thread = change_thread(assembler, end->tid, end->pid);
    thread->ended = MAX(thread->ended, end->time);
}

void assembler_name(struct assembler *assembler, const struct wire_name *name)
{
    struct thread *thread = change_thread(assembler, name->tid, name->pid);
    if (name->is_exec) {
        address_spaces_exec(assembler->spaces, name->pid, name->time);
        thread->execed = MAX(thread->execed, name->time);
    }
    struct naming rename = {.time = name->time, .tid = name->tid, .parent_tid = NO_ID};
    if (!name->time && assembler->rescan_time)
        rename.time = MAX(assembler->rescan_time, MAX(thread->born, thread->named));
    memcpy(rename.name, name->name, sizeof rename.name);
    g_array_append_val(assembler->namings, rename);
    note_time(assembler, name->time);
}

uint64_t assembler_locate(struct assembler *assembler, int32_t pid, uint64_t time, uint64_t address)
{
    const struct mapping *mapping = address_spaces_find(assembler->spaces, pid, time, address);
    if (!mapping && (int64_t)address >= 0)
        return location_of(NO_IMAGE, 0);

    /* Kernel addresses are left out: they would give away its random placement. */
    struct mapped_file *file = mapping ? mapping->file : assembler->kernel;
    if (file->image == NO_IMAGE) {
        file->image = writer_image(assembler->writer, file->path);
        if (file->image != NO_IMAGE && file->path[0] == '/')
            assembler->on_sampled(file, assembler->context);
    }
    return location_of(file->image, mapping ? address - mapping->start + mapping->offset : 0);
}

uint64_t assembler_sample(struct assembler *assembler, const struct raw_sample *sample)
{
    if (sample->tid != assembler->last_tid && sample->tid != NO_ID) {
        assembler->last_tid = sample->tid;
        struct thread *thread = numbering_at(&assembler->threads, (uint32_t)sample->tid);
        bool is_known = thread->pid && thread->pid == sample->pid;
        if (!thread->is_sampled && !is_known)
            change_thread(assembler, sample->tid, sample->pid);
        thread->is_sampled = true;
    }
    note_time(assembler, sample->time);
    uint64_t location = assembler_locate(assembler, sample->pid, sample->time, sample->address);
    struct sample located = {location, sample->time / TICK_NS, sample->weight, sample->tid,
                             sample->cpu};
    writer_sample(assembler->writer, sample->event, &located);
    return location;
}

static int compare_namings(const void *left, const void *right)
{
    return ORDER(((const struct naming *)left)->time, ((const struct naming *)right)->time);
}

static void write_thread(struct assembler *assembler, int32_t tid)
{
    struct thread *thread = numbering_at(&assembler->threads, (uint32_t)tid);
    thread->is_unwritten = false;

    /* Ids are used again. And a kernel that drops a task's events at an exec announces an exit,
     * before the new program is mapped. */
    bool has_ended = thread->ended >= MAX(thread->born, thread->mapped);
    struct capture_thread entry = {
        .pid = thread->pid,
        .name = thread->name,
        .born_tick = thread->born / TICK_NS,
        .ended_tick = has_ended ? thread->ended / TICK_NS : 0,
        .was_refused =
            thread->execed > MAX(thread->born, thread->mapped) && thread->ended >= thread->execed,
    };
    writer_thread(assembler->writer, tid, &entry);
}

void assembler_name_threads(struct assembler *assembler)
{
    g_array_sort(assembler->namings, compare_namings);
    for (guint i = 0; i < assembler->namings->len; i++) {
        struct naming *naming = &g_array_index(assembler->namings, struct naming, i);
        if (naming->parent_tid != NO_ID) {
            struct thread *parent = numbering_at(&assembler->threads, (uint32_t)naming->parent_tid);
            memcpy(naming->name, parent->name, sizeof naming->name);
        }
        struct thread *thread = numbering_at(&assembler->threads, (uint32_t)naming->tid);
        if (naming->time && naming->time < thread->named)
            continue; /* a birth can be read a round after the rename that followed it */
        thread->named = MAX(thread->named, naming->time);
        memcpy(thread->name, naming->name, sizeof naming->name);
    }
    g_array_set_size(assembler->namings, 0);

    for (guint i = 0; i < assembler->unwritten->len; i++)
        write_thread(assembler, g_array_index(assembler->unwritten, int32_t, i));
    g_array_set_size(assembler->unwritten, 0);
}

uint64_t assembler_earliest_time(const struct assembler *assembler)
{
    return assembler->earliest_time;
}
