#include "events_knc/libpfm.h"

#include <perfmon/pfmlib.h>
#include <string.h>
#include <unistd.h>

#include "events_knc/lookup.h"

/* Bits of an x86 event select register that the kernel sets itself. */
enum {
    SELECT_MODES = 1 << 16 | 1 << 17,
    SELECT_INTERRUPT = 1 << 20,
    SELECT_ENABLE = 1 << 22,
};

/* libpfm4 takes its options from the environment alone. It gets a private one, so that the user's
 * neither steers it nor changes. Forcing a PMU that does not exist skips all probing of this
 * machine, and leaves every table inactive, to be reached by its name. */
static void initialise(void)
{
    static gsize done;
    if (!g_once_init_enter(&done))
        return;
    static char inactive[] = "LIBPFM_ENCODE_INACTIVE=1", forced[] = "LIBPFM_FORCE_PMU=none";
    char *options[] = {inactive, forced, NULL};
    char **user_environment = environ;
    environ = options;
    int status = pfm_initialize();
    environ = user_environment;
    g_assert(status == PFM_SUCCESS);
    g_once_init_leave(&done, 1);
}

static pfm_event_info_t event_info(int index)
{
    pfm_event_info_t info = {.size = sizeof info};
    int status = pfm_get_event_info(index, PFM_OS_NONE, &info);
    g_assert(status == PFM_SUCCESS);
    return info;
}

static bool mask_info(const pfm_event_info_t *event, int attribute, pfm_event_attr_info_t *mask)
{
    *mask = (pfm_event_attr_info_t){.size = sizeof *mask};
    return pfm_get_event_attr_info(event->idx, attribute, PFM_OS_NONE, mask) == PFM_SUCCESS &&
           mask->type == PFM_ATTR_UMASK;
}

static void describe(struct libpfm_event *event, int index, const char *attributes)
{
    pfm_event_info_t info = event_info(index);
    event->description = info.desc;
    event->precise = info.is_precise;

    g_auto(GStrv) words = g_strsplit_set(attributes, ".:", -1);
    pfm_event_attr_info_t mask;
    for (int i = 0; i < info.nattrs && words[0]; i++) {
        if (mask_info(&info, i, &mask) && g_ascii_strcasecmp(mask.name, words[1]) == 0) {
            event->mask_description = mask.desc;
            event->precise = mask.is_precise;
        }
    }
}

/* PFM_OS_NONE, since the perf_event layer works only where this machine's kernel has perf. */
bool libpfm_encode(const char *pmu, const char *name, const char *attributes,
                   struct libpfm_event *event, GError **error)
{
    initialise();
    g_autofree char *text = g_strconcat(pmu, "::", name, attributes, NULL);
    uint64_t codes[4] = {0};
    pfm_pmu_encode_arg_t encoding = {
        .codes = codes, .count = G_N_ELEMENTS(codes), .size = sizeof encoding};
    int status = pfm_get_os_event_encoding(text, 0, PFM_OS_NONE, &encoding);
    if (status == PFM_ERR_NOTFOUND)
        return false;
    if (status != PFM_SUCCESS)
        return event_fail(error, "%s", pfm_strerror(status));
    if (codes[0] & SELECT_MODES)
        return event_fail(error, "write the modes as :u, :k or :uk");

    *event = (struct libpfm_event){
        .config = codes[0] & ~(uint64_t)(SELECT_INTERRUPT | SELECT_ENABLE),
        .config1 = codes[1],
    };
    describe(event, encoding.idx, attributes);
    return true;
}

/* -1 if there is no such table. */
static int first_event(const char *pmu)
{
    initialise();
    for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm_get_pmu_info(id, &info) == PFM_SUCCESS && strcmp(info.name, pmu) == 0)
            return info.first_event;
    }
    return -1;
}

void libpfm_add_names(const char *pmu, GPtrArray *names)
{
    for (int index = first_event(pmu); index != -1; index = pfm_get_event_next(index)) {
        pfm_event_info_t info = event_info(index);
        unsigned before = names->len;
        pfm_event_attr_info_t mask;
        for (int i = 0; i < info.nattrs; i++)
            if (mask_info(&info, i, &mask))
                g_ptr_array_add(names, g_strconcat(info.name, ".", mask.name, NULL));
        if (names->len == before)
            g_ptr_array_add(names, g_strdup(info.name));
    }
}
