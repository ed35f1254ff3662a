#include "host/record/fetcher.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/file.h"
#include "host/binary/debug_files.h"

/* Binaries go ahead of debug files, so that a recording that breaks has its code. But each is kept
 * in memory until its debug files have been checked against it. */
enum { KEPT_BYTES_LIMIT = 256 << 20 };

/* One image. */
struct job {
    const struct mapped_file *file;
    bool is_at_hand; /* it was copied from here, so it need not come back */
    GBytes *parts[IMAGE_PART_COUNT];
    enum image_part part; /* that is due */
    char **candidates, **next_candidate;
};

struct fetcher {
    struct session *session;
    enum wire_manner manner;
    struct writer *writer;
    struct indices *indices;
    const struct origins *origins;
    GQueue for_binaries, for_debug_files; /* struct job */
    size_t kept_bytes;                    /* the binaries of the latter */

    struct job *job;     /* being served, or NULL */
    const char *path;    /* of the file or candidate that was asked for */
    GByteArray *content; /* NULL once it has turned out to be of no use */
    size_t stored;       /* of it, in the capture */
    int fd;              /* of a file that is at hand or lent, while it is being read; or -1 */
};

struct fetcher *fetcher_new(struct target *target, struct writer *writer,
                            const struct origins *origins, struct indices *indices)
{
    struct fetcher *fetcher = g_new0(struct fetcher, 1);
    fetcher->session = target->session;
    fetcher->manner = target->is_plainly_local ? WIRE_MANNER_LENT : WIRE_MANNER_PACED;
    fetcher->fd = -1;
    fetcher->writer = writer;
    fetcher->indices = indices;
    fetcher->origins = origins;
    return fetcher;
}

static void free_job(void *data)
{
    struct job *job = data;
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        g_bytes_unref(job->parts[part]);
    g_strfreev(job->candidates);
    g_free(job);
}

void fetcher_free(struct fetcher *fetcher)
{
    if (!fetcher)
        return;
    if (fetcher->fd >= 0)
        close(fetcher->fd);
    g_clear_pointer(&fetcher->job, free_job);
    g_clear_pointer(&fetcher->content, g_byte_array_unref);
    g_queue_clear_full(&fetcher->for_binaries, free_job);
    g_queue_clear_full(&fetcher->for_debug_files, free_job);
    g_free(fetcher);
}

static void check_size(struct fetcher *fetcher, uint64_t size)
{
    if (size <= IMAGE_SIZE_LIMIT || !fetcher->content)
        return;
    writer_notice(fetcher->writer, "%s was left out: it has 2 GiB or more, the limit.",
                  fetcher->path);
    g_clear_pointer(&fetcher->content, g_byte_array_unref);
}

static void begin_reading(struct fetcher *fetcher, int fd)
{
    struct stat status;
    fetcher->fd = fd;
    if (fd < 0 || fstat(fd, &status) < 0)
        return;
    check_size(fetcher, status.st_size);
    if (fetcher->content) { /* so that it is never moved */
        g_byte_array_unref(fetcher->content);
        fetcher->content = g_byte_array_sized_new(status.st_size);
    }
}

/* On this machine, the agent would find the same debug files. */
static bool is_read_directly(const struct fetcher *fetcher)
{
    return fetcher->job->is_at_hand ||
           (fetcher->manner == WIRE_MANNER_LENT && fetcher->job->part != IMAGE_BINARY);
}

static void request_next(struct fetcher *fetcher)
{
    bool wants_binary = fetcher->for_binaries.length && fetcher->kept_bytes < KEPT_BYTES_LIMIT;
    struct job *job = fetcher->job =
        g_queue_pop_head(wants_binary ? &fetcher->for_binaries : &fetcher->for_debug_files);
    if (!job)
        return;
    if (!wants_binary)
        fetcher->kept_bytes -= g_bytes_get_size(job->parts[IMAGE_BINARY]);
    fetcher->content = g_byte_array_new();
    fetcher->stored = 0;
    const char *path = fetcher->path = wants_binary ? job->file->path : *job->next_candidate++;
    if (is_read_directly(fetcher)) {
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            begin_reading(fetcher, open(path, O_RDONLY | O_CLOEXEC));
        return;
    }
    struct wire_fetch fetch = {wants_binary ? job->file->handle : WIRE_NONE, fetcher->manner};
    path = origins_remote_path(fetcher->origins, path);
    session_send(fetcher->session, WIRE_FETCH, &fetch, sizeof fetch, path, strlen(path));
}

/* False if there is no more to ask for. */
static bool find_candidate(struct job *job)
{
    if (!job->parts[IMAGE_BINARY])
        return false;
    while (job->parts[job->part] || !*job->next_candidate) {
        if (++job->part == IMAGE_PART_COUNT)
            return false;
        g_strfreev(job->candidates);
        job->candidates = debug_candidates(job->parts, job->part, job->file->path);
        job->next_candidate = job->candidates;
    }
    return true;
}

static void store_rest(struct fetcher *fetcher)
{
    GByteArray *content = fetcher->content;
    writer_chunk(fetcher->writer, content->data + fetcher->stored, content->len - fetcher->stored);
    fetcher->stored = content->len;
}

/* Small chunks are gathered, since they would compress badly. */
static void take_chunk(struct fetcher *fetcher, const uint8_t *bytes, size_t size)
{
    if (fetcher->content && !fetcher->content->len && !file_begins_elf(bytes, size))
        g_clear_pointer(&fetcher->content, g_byte_array_unref);
    if (fetcher->content)
        check_size(fetcher, fetcher->content->len + size);
    GByteArray *content = fetcher->content;
    if (!content)
        return;
    g_byte_array_append(content, bytes, size);
    if (content->len - fetcher->stored >= WIRE_CHUNK_SIZE)
        store_rest(fetcher);
}

static bool is_wanted(const struct job *job, GBytes *content)
{
    if (job->part != IMAGE_BINARY)
        return debug_matches(job->parts, job->part, content);
    g_autofree char *build_id = debug_build_id(content);
    return !*job->file->build_id || g_strcmp0(build_id, job->file->build_id) == 0;
}

static void take_end(struct fetcher *fetcher, int error)
{
    struct job *job = fetcher->job;
    if (fetcher->content && fetcher->content->len)
        store_rest(fetcher);
    g_autoptr(GBytes) content =
        fetcher->content ? g_byte_array_free_to_bytes(g_steal_pointer(&fetcher->content)) : NULL;
    if (!error && content && g_bytes_get_size(content) && is_wanted(job, content))
        job->parts[job->part] = g_steal_pointer(&content);
    writer_part(fetcher->writer, job->file->image, job->part, job->parts[job->part]);
    if (fetcher->indices && job->part == IMAGE_BINARY && job->parts[IMAGE_BINARY])
        indices_add_image(fetcher->indices, job->file->image, job->parts[IMAGE_BINARY]);
    if (find_candidate(job)) {
        fetcher->kept_bytes += g_bytes_get_size(job->parts[IMAGE_BINARY]);
        g_queue_push_head(&fetcher->for_debug_files, job);
    } else {
        free_job(job);
    }
    request_next(fetcher);
}

static bool is_reading(const struct fetcher *fetcher)
{
    return fetcher->job && (is_read_directly(fetcher) || fetcher->fd >= 0);
}

/* False at the file's end. */
static bool read_piece(struct fetcher *fetcher)
{
    g_autofree uint8_t *piece = g_malloc(WIRE_CHUNK_SIZE);
    ssize_t size = pread(fetcher->fd, piece, WIRE_CHUNK_SIZE, fetcher->content->len);
    if (size < 0)
        g_clear_pointer(&fetcher->content, g_byte_array_unref);
    if (size > 0)
        take_chunk(fetcher, piece, size);
    return size > 0;
}

bool fetcher_read_on(struct fetcher *fetcher)
{
    if (!is_reading(fetcher))
        return false;
    if (fetcher->fd >= 0) {
        if (fetcher->content && read_piece(fetcher))
            return true;
        close(fetcher->fd);
        fetcher->fd = -1;
    }
    if (is_read_directly(fetcher))
        take_end(fetcher, 0);
    else /* the agent then says whether it has stayed the same */
        session_send(fetcher->session, WIRE_RETURNED, NULL, 0, NULL, 0);
    return is_reading(fetcher);
}

void fetcher_add(struct fetcher *fetcher, const struct mapped_file *file)
{
    /* With neither, nothing could tell whether the file now at that path is the one that ran. */
    bool is_at_hand = origins_is_at_hand(fetcher->origins, file->path);
    if (file->handle == WIRE_NONE && !*file->build_id && !is_at_hand)
        return;
    struct job *job = g_new(struct job, 1);
    *job = (struct job){file, is_at_hand, .part = IMAGE_BINARY};
    (is_at_hand ? g_queue_push_head : g_queue_push_tail)(&fetcher->for_binaries, job);
    if (!fetcher->job)
        request_next(fetcher);
}

bool fetcher_receive(struct fetcher *fetcher, struct message *message)
{
    struct wire_number error;
    if (!fetcher->job || is_reading(fetcher))
        return false;
    if (message->type == WIRE_LENT) {
        if (fetcher->manner == WIRE_MANNER_LENT)
            begin_reading(fetcher, channel_borrow(fetcher->session->channel));
        return fetcher->fd >= 0;
    }
    if (message->type == WIRE_CHUNK) {
        session_send(fetcher->session, WIRE_CHUNK_TAKEN, NULL, 0, NULL, 0);
        take_chunk(fetcher, message->body.at, cursor_left(&message->body));
    } else if (MESSAGE_TAKE(message, error)) {
        take_end(fetcher, error.value);
    }
    return !message->body.failed;
}

bool fetcher_is_idle(const struct fetcher *fetcher)
{
    return !fetcher->job;
}
