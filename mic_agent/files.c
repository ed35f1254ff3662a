#include "mic_agent/files.h"

#include "mic_agent/link.h"
#include "mic_agent/offload.h"
#include "mic_agent/pace.h"
#include "mic_agent/text.h"
#include "mic_agent/version.h"

enum { FILE_SLOTS = 1 << 14, FILE_LIMIT = FILE_SLOTS * 3 / 4 };

static const char deleted_mark[] = " (deleted)";

struct held_file {
    struct version version;
    int fd; /* WIRE_NONE if descriptors were short */
};

/* In the order that they came, since each page that is touched costs a fault. */
static struct held_file held[FILE_LIMIT];
static int held_count;
static uint16_t slots[FILE_SLOTS]; /* a file's number plus 1, or 0 */
static long spare_descriptors;

static struct {
    enum { IDLE, SENDING, LENT } state;
    bool is_paced, owns_fd;
    int fd;
    const struct held_file *expected;
} transfer;

static struct pace pace;
static bool has_stopped_pacing;

void files_set_descriptors(long count)
{
    spare_descriptors = count;
}

static int hold(const char *path)
{
    struct version version;
    if (!version_of_path(path, &version))
        return WIRE_NONE;

    unsigned slot = (version.inode ^ version.modified_ns) * 0x9e3779b97f4a7c15 >> 50;
    for (; slots[slot]; slot = (slot + 1) % FILE_SLOTS)
        if (version_equal(&held[slots[slot] - 1].version, &version))
            return slots[slot] - 1;
    if (held_count == FILE_LIMIT)
        return WIRE_NONE;

    long fd = sys_open_for_reading(path);
    if (fd < 0)
        return WIRE_NONE;
    if (spare_descriptors-- <= 0) {
        SYS(close, fd);
        fd = WIRE_NONE;
    }
    held[held_count] = (struct held_file){version, (int)fd};
    slots[slot] = held_count + 1;
    return held_count++;
}

/* Follows a link in /proc, if it is about `path`. It reaches even a deleted file. */
static int hold_through(const struct path *link, const char *path, bool *deleted)
{
    char target[SYS_PATH_LIMIT + sizeof deleted_mark];
    long length = SYS(readlink, link->text, target, sizeof target - 1);
    if (length < 0)
        return WIRE_NONE;
    target[length] = '\0';
    const char *rest = text_after(target, path);
    if (!rest || (*rest && !text_equal(rest, deleted_mark)))
        return WIRE_NONE;
    *deleted = *rest != '\0';
    return hold(link->text);
}

static int hold_mapped(const struct wire_map *map, const char *path)
{
    struct path way;
    bool deleted = false;
    path_of_process(&way, map->pid, "/map_files/");
    path_add_number(&way, map->start, 16);
    path_add(&way, "-");
    path_add_number(&way, map->start + map->size, 16);
    int file = hold_through(&way, path, &deleted);
    if (file != WIRE_NONE)
        return file;

    path_of_process(&way, map->pid, "/exe");
    file = hold_through(&way, path, &deleted);
    if (file != WIRE_NONE || deleted)
        return file;

    path_of_process(&way, map->pid, "/root"); /* the process may be in a container */
    path_add(&way, path);
    file = hold(way.text);
    return file != WIRE_NONE ? file : hold(path);
}

void files_report_map(struct wire_map *map, const char *path)
{
    bool is_file = path[0] == '/' && path[1] != '/'; /* the kernel's own names start with // */
    map->file = is_file ? hold_mapped(map, path) : WIRE_NONE;
    offload_report_origins(path);
    link_send(WIRE_MAP, map, sizeof *map, path);
}

static void end_transfer(long error)
{
    struct version now;
    if (!error && transfer.expected &&
        (!version_of_fd(transfer.fd, &now) || !version_equal(&transfer.expected->version, &now)))
        error = ESTALE;
    if (transfer.owns_fd && transfer.fd >= 0)
        SYS(close, transfer.fd);
    transfer.state = IDLE;
    link_send_number(WIRE_FETCHED, error);
}

void files_fetch(const struct wire_fetch *fetch, const char *path)
{
    transfer.state = SENDING;
    transfer.is_paced = fetch->manner != WIRE_MANNER_PLAIN;
    transfer.expected = fetch->file >= 0 && fetch->file < held_count ? &held[fetch->file] : NULL;
    transfer.owns_fd = !transfer.expected || transfer.expected->fd == WIRE_NONE;
    transfer.fd = transfer.owns_fd ? sys_open_for_reading(path) : transfer.expected->fd;

    struct version unused;
    if (transfer.fd < 0) {
        end_transfer(-transfer.fd);
    } else if (!version_of_fd(transfer.fd, &unused)) {
        end_transfer(EINVAL);
    } else if (fetch->manner == WIRE_MANNER_LENT && link_lend(transfer.fd)) {
        transfer.state = LENT;
    } else {
        SYS(lseek, transfer.fd, 0, 0);
        if (!transfer.is_paced)
            files_send_chunk();
    }
}

static bool is_pacing(void)
{
    return transfer.is_paced && !has_stopped_pacing;
}

static size_t next_chunk_size(void)
{
    return is_pacing() ? pace_allowance(&pace) : WIRE_CHUNK_SIZE;
}

bool files_may_send(void)
{
    return transfer.state == SENDING && next_chunk_size();
}

void files_send_chunk(void)
{
    size_t wanted = next_chunk_size();
    long size = sys_read_fully(transfer.fd, link_begin(wanted), wanted);
    if (size > 0)
        link_end(WIRE_CHUNK, size);
    if (size > 0 && is_pacing())
        pace_note_sent(&pace, size, sys_now_ns());
    if (size < (long)wanted)
        end_transfer(size < 0 ? -size : 0);
}

void files_note_taken(void)
{
    pace_note_taken(&pace, sys_now_ns());
}

void files_note_returned(void)
{
    if (transfer.state == LENT)
        end_transfer(0);
}

void files_stop_pacing(void)
{
    has_stopped_pacing = true;
}
