#include "host/calibration/store.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "host/base/error.h"
#include "host/base/file.h"

#define MAGIC "# micprof calibration "
#define ID_FORMAT "%016" PRIx64

enum { FORMAT_VERSION = 1, MOST_BYTES = 1 << 17 };

static const double LONGEST_NS = 1e9;

char *store_path(uint64_t machine_id)
{
    return g_strdup_printf("%s/micprof/calibration/" ID_FORMAT, g_get_user_data_dir(), machine_id);
}

static char *first_line_for(uint64_t version, const char *body, size_t size)
{
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const void *)body, size);
    return g_strdup_printf(MAGIC "%" PRIu64 " %s\n", version, sum);
}

static char *key_of(enum timed timed, enum level level)
{
    return g_strconcat(timed_names[timed], ".", level_names[level], NULL);
}

static void put_phrases(GKeyFile *file, const char *group, GHashTable *phrases)
{
    g_autoptr(GList) events = g_list_sort(g_hash_table_get_keys(phrases), (GCompareFunc)strcmp);
    for (const GList *event = events; event; event = event->next)
        g_key_file_set_string(file, group, event->data, g_hash_table_lookup(phrases, event->data));
}

static void put_numbers(GKeyFile *file, const char *group, const char *key, const double *numbers,
                        int count)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(list, "%.6g;", numbers[i]);
    g_key_file_set_value(file, group, key, list->str);
}

static void put_figures(GKeyFile *file, const struct calibration *calibration)
{
    for (enum timed timed = 0; timed < TIMED_COUNT; timed++) {
        for (enum level level = 0; level < LEVEL_COUNT; level++) {
            struct timing timing = calibration->times[timed][level];
            g_autofree char *key = key_of(timed, level);
            if (timing.ns > 0)
                put_numbers(file, "times", key, (double[]){timing.ns, timing.spread_ns}, 2);
        }
    }
    for (enum lone lone = 0; lone < LONE_COUNT; lone++) {
        double weights[SKID_PARTS];
        for (int part = 0; part < SKID_PARTS; part++)
            weights[part] = calibration->skids[lone].weights[part];
        if (calibration_has_skid(calibration, lone))
            put_numbers(file, "skids", lone_names[lone], weights, SKID_PARTS);
    }
}

char *store_format(const struct calibration *calibration)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *id = g_strdup_printf(ID_FORMAT, calibration->machine_id);
    g_autofree char *host = g_utf8_make_valid(calibration->host, -1);
    g_key_file_set_string(file, "machine", "id", id);
    g_key_file_set_string(file, "machine", "host", host);
    g_key_file_set_int64(file, "machine", "measured", calibration->measured_seconds);
    g_key_file_set_boolean(file, "machine", "card", calibration->is_card);
    if (calibration->fill_event)
        g_key_file_set_string(file, "machine", "fill-event", calibration->fill_event);
    put_figures(file, calibration);
    put_phrases(file, "miscounts", calibration->miscounts);
    put_phrases(file, "surprises", calibration->surprises);
    gsize size;
    g_autofree char *body = g_key_file_to_data(file, &size, NULL);
    g_autofree char *first_line = first_line_for(FORMAT_VERSION, body, size);
    return g_strconcat(first_line, body, NULL);
}

/* Leaves the numbers alone if the key is absent. */
static bool get_numbers(GKeyFile *file, const char *group, const char *key, double most,
                        double *numbers, size_t count, GError **error)
{
    if (!g_key_file_has_key(file, group, key, NULL))
        return true;
    gsize found = 0;
    g_autofree double *list = g_key_file_get_double_list(file, group, key, &found, NULL);
    bool is_sound = list && found == count;
    for (size_t i = 0; is_sound && i < count; i++) {
        numbers[i] = list[i];
        is_sound = list[i] >= 0 && list[i] <= most;
    }
    return is_sound || error_fail(error, "is damaged: %s in [%s] makes no sense", key, group);
}

static bool get_times(GKeyFile *file, struct calibration *calibration, GError **error)
{
    for (enum timed timed = 0; timed < TIMED_COUNT; timed++) {
        for (enum level level = 0; level < LEVEL_COUNT; level++) {
            g_autofree char *key = key_of(timed, level);
            double pair[2] = {0};
            if (!get_numbers(file, "times", key, LONGEST_NS, pair, 2, error))
                return false;
            calibration->times[timed][level] = (struct timing){pair[0], pair[1]};
        }
    }
    return true;
}

static bool get_skids(GKeyFile *file, struct calibration *calibration, GError **error)
{
    const double rounding = 1e-3;
    for (enum lone lone = 0; lone < LONE_COUNT; lone++) {
        double weights[SKID_PARTS] = {0}, sum = 0;
        if (!get_numbers(file, "skids", lone_names[lone], 1, weights, SKID_PARTS, error))
            return false;
        for (int part = 0; part < SKID_PARTS; part++) {
            calibration->skids[lone].weights[part] = (float)weights[part];
            sum += weights[part];
        }
        if (sum > 0 && fabs(sum - 1) > rounding)
            return error_fail(error, "is damaged: %s in [skids] does not add up to 1",
                              lone_names[lone]);
    }
    return true;
}

static void get_phrases(GKeyFile *file, const char *group, GHashTable *phrases)
{
    g_auto(GStrv) events = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **event = events; event && *event; event++)
        g_hash_table_insert(phrases, g_strdup(*event),
                            g_key_file_get_string(file, group, *event, NULL)
                                ?: g_strdup("is in doubt"));
}

static bool check_first_line(const char *text, size_t size, GError **error)
{
    const char *end = memchr(text, '\n', size);
    g_autofree char *line = end ? g_strndup(text, end + 1 - text) : NULL;
    if (!line || !g_str_has_prefix(line, MAGIC))
        return error_fail(error, "is not a micprof calibration");
    uint64_t version = g_ascii_strtoull(line + strlen(MAGIC), NULL, 10);
    if (version > FORMAT_VERSION)
        return error_fail(error,
                          "is from a newer micprof: its format is version %" PRIu64
                          ", and this one reads up to %d",
                          version, FORMAT_VERSION);
    g_autofree char *due = first_line_for(MAX(version, 1), end + 1, size - (end + 1 - text));
    return g_str_equal(line, due) ||
           error_fail(error, "is damaged: its checksum does not match, so it was cut or edited");
}

/* As it was written, before mail or a paste changed its line ends. */
static GString *restore_line_ends(const char *text, size_t size)
{
    GString *restored = g_string_new_len(text, size <= MOST_BYTES ? (gssize)size : 0);
    g_string_replace(restored, "\r\n", "\n", 0);
    while (restored->len && restored->str[restored->len - 1] == '\n')
        g_string_truncate(restored, restored->len - 1);
    return g_string_append_c(restored, '\n');
}

/* GKeyFile would print a warning of its own about a value with two unknown ones. */
static bool has_known_escapes(const GString *text)
{
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] == '\\' && (!text->str[++i] || !strchr("\\nrst", text->str[i])))
            return false;
    return true;
}

static bool load(GKeyFile *file, const char *text, size_t size, uint64_t machine_id, GError **error)
{
    g_autoptr(GString) restored = restore_line_ends(text, size);
    if (!check_first_line(restored->str, restored->len, error))
        return false;
    if (!has_known_escapes(restored) ||
        !g_key_file_load_from_data(file, restored->str, restored->len, G_KEY_FILE_NONE, NULL))
        return error_fail(error, "is damaged: it is no list of keys and values");
    g_autofree char *due = g_strdup_printf(ID_FORMAT, machine_id);
    g_autofree char *id = g_key_file_get_string(file, "machine", "id", NULL);
    return g_strcmp0(id, due) == 0 || error_fail(error, "is of another machine");
}

struct calibration *store_parse(const char *text, size_t size, uint64_t machine_id, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    AUTO(calibration) *calibration = calibration_new();
    if (!load(file, text, size, machine_id, error) || !get_times(file, calibration, error) ||
        !get_skids(file, calibration, error))
        return NULL;
    calibration->machine_id = machine_id;
    calibration->host = g_key_file_get_string(file, "machine", "host", NULL) ?: g_strdup("");
    calibration->measured_seconds = g_key_file_get_int64(file, "machine", "measured", NULL);
    calibration->is_card = g_key_file_get_boolean(file, "machine", "card", NULL);
    calibration->fill_event = g_key_file_get_string(file, "machine", "fill-event", NULL);
    get_phrases(file, "miscounts", calibration->miscounts);
    get_phrases(file, "surprises", calibration->surprises);
    return g_steal_pointer(&calibration);
}

bool store_save(const struct calibration *calibration, GError **error)
{
    g_autofree char *path = store_path(calibration->machine_id);
    g_autofree char *folder = g_path_get_dirname(path), *text = store_format(calibration);
    if (g_mkdir_with_parents(folder, 0700) < 0)
        return error_fail(error, "cannot make %s: %s; XDG_DATA_HOME names another place", folder,
                          g_strerror(errno));
    return g_file_set_contents(path, text, -1, error);
}

struct calibration *store_find(uint64_t machine_id)
{
    g_autofree char *path = machine_id ? store_path(machine_id) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = file_map(path, &error);
    struct calibration *calibration = bytes
                                          ? store_parse(g_bytes_get_data(bytes, NULL),
                                                        g_bytes_get_size(bytes), machine_id, &error)
                                          : NULL;
    if (calibration)
        return calibration;
    if (bytes)
        g_prefix_error(&error, "%s ", path);
    calibration = calibration_new();
    calibration->problem = g_strdup(error->message);
    return calibration;
}
