#include "tests/card_kernel/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tests/card_kernel/nodes.h"

struct open_node {
    const char *path;
    enum node_type type;
    char *text;
    size_t size, offset;
    int uid;
};

static enum node_type find_node(const char *path, struct node *node)
{
    const char *given = g_hash_table_lookup(card.scenario.files, path);
    if (given)
        return node_holds(node, NODE_FILE, given);
    g_autofree char *plain = *path == '/' ? g_canonicalize_filename(path, NULL) : g_strdup("/");
    g_auto(GStrv) names = g_strsplit(plain + 1, "/", 0);
    if (g_strcmp0(*names, "proc") == 0)
        return procfs_find(names + 1, node);
    if (g_strcmp0(*names, "sys") == 0)
        return sysfs_find(names + 1, node);
    return node_holds(node, NODE_REAL, path);
}

static long look_up(const char *path, struct open_node *found)
{
    struct node node = {g_string_new(NULL)};
    enum node_type type = find_node(path, &node);
    size_t size = node.text->len;
    *found = (struct open_node){path, type, card_keep(g_string_free(node.text, false), g_free),
                                size, .uid = node.uid};
    if (type == NODE_UNKNOWN)
        card_fail("Linux 2.6.38 lacks %s, or it is not scripted", path);
    return type == NODE_ABSENT ? -ENOENT : type == NODE_FORBIDDEN ? -EACCES : 0;
}

static bool is_real(const struct open_node *node)
{
    return node->type == NODE_REAL || node->type == NODE_LINK;
}

long files_open(const char *path, int flags, int mode)
{
    const int known = O_ACCMODE | O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC | O_APPEND | O_NONBLOCK |
                      O_SYNC | O_DIRECT | O_DIRECTORY | O_NOFOLLOW | O_NOATIME | O_CLOEXEC;
    if (flags & ~known)
        card_fail("Linux 2.6.38 lacks the open flags %#o", flags & ~known);
    if (descriptors_next(0) < 0)
        return -EMFILE;
    struct open_node *node = card_allocate(sizeof *node);
    long error = look_up(card_keep(g_strdup(path), g_free), node);
    if (error)
        return error;
    if (is_real(node))
        return descriptors_add_real(open(node->text, flags, mode), flags & O_CLOEXEC, 0);
    if ((flags & O_ACCMODE) != O_RDONLY)
        return -EACCES;
    return descriptors_add((struct descriptor){DESCRIPTOR_NODE, flags & O_CLOEXEC, .node = node},
                           0);
}

long files_fstat(const struct open_node *node, struct stat *status)
{
    *status = (struct stat){.st_mode = node->type == NODE_FOLDER ? S_IFDIR | 0555 : S_IFREG | 0444,
                            .st_uid = node->uid,
                            .st_size = g_str_has_prefix(node->path, "/sys/") ? CARD_PAGE : 0};
    return 0;
}

long files_stat(const char *path, struct stat *status)
{
    struct open_node node;
    long error = look_up(path, &node);
    if (error || !is_real(&node))
        return error ?: files_fstat(&node, status);
    return stat(node.text, status) < 0 ? -errno : 0;
}

long files_access(const char *path, int mode)
{
    struct open_node node;
    long error = look_up(path, &node);
    return !error && is_real(&node) && access(node.text, mode) < 0 ? -errno : error;
}

long files_readlink(const char *path, char *buffer, size_t size)
{
    struct open_node node;
    long error = look_up(path, &node);
    if (error || !is_real(&node))
        return error ?: -EINVAL;
    if (node.type == NODE_REAL) {
        long length = readlink(node.text, buffer, size);
        return length < 0 ? -errno : length;
    }
    g_autofree char *target =
        g_strconcat(node.text, access(node.text, F_OK) ? " (deleted)" : "", NULL);
    size = MIN(size, strlen(target));
    memcpy(buffer, target, size); /* NOLINT(bugprone-not-null-terminated-result) */
    return (long)size;
}

/* A reading from the start gets what is true now. */
long files_read(struct open_node *node, void *buffer, size_t size)
{
    if (node->type == NODE_FOLDER)
        return -EISDIR;
    if (!node->offset && look_up(node->path, node))
        return -ESRCH;
    size = MIN(size, node->size - node->offset);
    memcpy(buffer, node->text + node->offset, size);
    node->offset += size;
    return (long)size;
}

long files_list(struct open_node *node, void *buffer, size_t size)
{
    if (node->type == NODE_FILE)
        return -ENOTDIR;
    if (!node->offset && look_up(node->path, node))
        return -ENOENT;
    size_t filled = 0;
    while (node->offset < node->size) {
        const char *name = node->text + node->offset;
        size_t length = strcspn(name, " ");
        struct dirent64 entry = {.d_ino = 1,
                                 .d_reclen = (offsetof(struct dirent64, d_name) + length + 8) & ~7U,
                                 .d_type = g_ascii_isdigit(*name) ? DT_DIR : DT_UNKNOWN};
        if (filled + entry.d_reclen > size)
            return filled ? (long)filled : -EINVAL;
        memcpy(entry.d_name, name, length);
        memcpy((char *)buffer + filled, &entry, entry.d_reclen);
        filled += entry.d_reclen;
        node->offset += length + 1;
    }
    return (long)filled;
}

long files_seek(struct open_node *node, long offset, int whence)
{
    if (offset || whence != SEEK_SET)
        card_fail("only rewinding %s is scripted", node->path);
    node->offset = 0;
    return 0;
}
