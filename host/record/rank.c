#include "host/record/rank.h"

#include <sys/stat.h>

#include "host/base/text.h"

/* Slurm numbers its batch, extern and interactive steps from here up. */
#define FIRST_SPECIAL_STEP 0xfffffff0

static bool read_number(char **environment, const char *name, uint64_t most, uint64_t *number)
{
    const char *text = g_environ_getenv(environment, name);
    return text && g_ascii_string_to_unsigned(text, 10, 0, most, number, NULL);
}

/* A batch script and an salloc shell have SLURM_PROCID too, but are no step of srun's. Nor is a
 * step of one task a rank: that is how people get a shell on a node. */
static uint64_t slurm_step_tasks(char **environment)
{
    uint64_t step = 0, tasks = 0;
    bool is_step = read_number(environment, "SLURM_STEP_ID", FIRST_SPECIAL_STEP - 1, &step) &&
                   read_number(environment, "SLURM_STEP_NUM_TASKS", INT32_MAX - 1, &tasks);
    return is_step ? tasks : 0;
}

static uint64_t hash_of(char **environment, const char *name)
{
    const char *value = g_environ_getenv(environment, name);
    return value ? g_str_hash(value) : 0;
}

struct rank rank_find(char **environment)
{
    /* An mpirun may start its own daemons with srun, so the innermost launcher comes first. */
    static const struct {
        const char *rank, *job, *count; /* with no count, it is that of Slurm's step */
        bool needs_step;
    } launchers[] = {{"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "OMPI_COMM_WORLD_SIZE"},
                     {"MV2_COMM_WORLD_RANK", "SLURM_JOB_ID", "MV2_COMM_WORLD_SIZE"},
                     {"PMI_RANK", "SLURM_JOB_ID", "PMI_SIZE"},
                     {"PMI_ID", "SLURM_JOB_ID", "PMI_SIZE"},
                     {"PMIX_RANK", "PMIX_NAMESPACE"},
                     {"SLURM_PROCID", "SLURM_JOB_ID", NULL, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        uint64_t number = 0, count = 0, job = hash_of(environment, launchers[i].job);
        if (!read_number(environment, launchers[i].rank, INT32_MAX - 2, &number))
            continue;
        if (launchers[i].count) {
            read_number(environment, launchers[i].count, INT32_MAX - 1, &count);
        } else {
            count = slurm_step_tasks(environment);
            if (count == 1 || (!count && launchers[i].needs_step))
                break;
            job |= hash_of(environment, "SLURM_STEP_ID") << 32;
        }
        return (struct rank){(int32_t)number, number < count ? count : 0, job};
    }
    return (struct rank){WIRE_NONE};
}

void rank_note(const struct rank *rank, struct run *run)
{
    if (!rank)
        return;
    run->rank = rank->number;
    run->rank_count = rank->count;
    run->job = rank->job;
}

/* Without user, domain or options, and with nothing that a path or rank_files would trip on. */
static char *plain_host(const char *destination)
{
    const char *at = strrchr(destination, '@');
    char *host = g_strdup(at ? at + 1 : destination);
    if (!g_hostname_is_ip_address(host))
        host[strcspn(host, ".:")] = '\0';
    if (!*host) {
        g_free(host);
        return g_strdup("host");
    }
    return g_strcanon(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '-');
}

/* The end of the path if it has none. */
static const char *extension_of(const char *path)
{
    const char *name = text_base_name(path), *dot = strrchr(name, '.');
    return dot && dot > name ? dot : name + strlen(name);
}

struct expansion {
    GString *path;
    bool has_rank, has_host;
};

static void expand(struct expansion *expansion, const char *at, const char *end, int32_t rank,
                   const char *host)
{
    for (; at < end; at++) {
        char key = *at == '%' && at + 1 < end && strchr("rh%", at[1]) ? *++at : '\0';
        expansion->has_rank |= key == 'r';
        expansion->has_host |= key == 'h';
        if (key == 'r')
            g_string_append_printf(expansion->path, "%d", MAX(rank, 0));
        else if (key == 'h')
            g_string_append(expansion->path, host);
        else
            g_string_append_c(expansion->path, *at);
    }
}

char *rank_path(struct rank rank, const char *host, const char *pattern, bool is_default)
{
    g_autofree char *name = plain_host(host);
    const char *extension = extension_of(pattern);
    struct expansion expansion = {g_string_new(NULL)};
    expand(&expansion, pattern, extension, rank.number, name);
    gssize stem_length = (gssize)expansion.path->len;
    expand(&expansion, extension, extension + strlen(extension), rank.number, name);

    struct stat status;
    bool is_device = stat(expansion.path->str, &status) == 0 && S_ISCHR(status.st_mode);
    if (!expansion.has_rank && !is_device &&
        (is_default ? rank.number != WIRE_NONE : rank_has_company(rank))) {
        g_autofree char *tag = g_strdup_printf(
            ".r%d%s%s", rank.number, expansion.has_host ? "" : ".", expansion.has_host ? "" : name);
        g_string_insert(expansion.path, stem_length, tag);
    }
    return g_string_free(expansion.path, false);
}

static bool is_rank_name(const char *name, const char *stem, const char *extension)
{
    if (!g_str_has_prefix(name, stem))
        return false;
    const char *rank = name + strlen(stem), *dot = rank + strspn(rank, G_CSET_DIGITS);
    return dot > rank && *dot == '.' && strcmp(dot + 1 + strcspn(dot + 1, "."), extension) == 0;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *rank_files(const char *path)
{
    g_autofree char *newer =
        g_strndup(path, strlen(path) - (g_str_has_suffix(path, ".old") ? strlen(".old") : 0));
    const char *name = text_base_name(path), *extension = path + (extension_of(newer) - newer);
    g_autofree char *stem = g_strdup_printf("%.*s.r", (int)(extension - name), name);
    g_autofree char *folder_path = g_path_get_dirname(path);
    g_autoptr(GDir) folder = g_dir_open(folder_path, 0, NULL);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));)
        if (is_rank_name(entry, stem, extension))
            g_ptr_array_add(files, g_strdup_printf("%.*s%s", (int)(name - path), path, entry));
    g_ptr_array_sort(files, compare_paths);
    return files;
}
