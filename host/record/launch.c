#include "host/record/launch.h"

#include <errno.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/binary/needs.h"
#include "host/record/libraries.h"
#include "host/record/relay.h"
#include "host/record/upload.h"

#define LIBRARY_PATH "LD_LIBRARY_PATH"

struct launch {
    struct target *target;
    const struct request *request;
    struct origins *origins;
    char **variables;
    char *program; /* its copy, if it has one */
    const char *folder;
};

static bool is_for_openmp(const char *variable)
{
    return g_str_has_prefix(variable, "OMP_") || g_str_has_prefix(variable, "GOMP_") ||
           g_str_has_prefix(variable, "KMP_");
}

static bool is_forwarded(const char *variable)
{
    return is_for_openmp(variable) || g_str_has_prefix(variable, "MKL_");
}

static void set_chosen(char ***variables, char *const *settings, bool (*is_chosen)(const char *))
{
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        if (parts[0] && parts[1] && (!is_chosen || is_chosen(*settings)))
            *variables = g_environ_setenv(*variables, parts[0], parts[1], true);
    }
}

char *launch_openmp_settings(const struct request *request)
{
    g_auto(GStrv) settings = g_new0(char *, 1);
    set_chosen(&settings, environ, is_for_openmp);
    set_chosen(&settings, request->variables, is_for_openmp);
    return text_command_line(settings);
}

static bool is_card_file(const char *path)
{
    AUTO(needs) *needs = needs_of_card_file(path);
    return needs;
}

static bool is_among(char *const *paths, const char *path)
{
    for (; paths && *paths; paths++) {
        g_autofree char *name = g_path_get_basename(*paths);
        if (strcmp(name, text_base_name(path)) == 0)
            return true;
    }
    return false;
}

static char **card_files_among(char *const *paths)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (; paths && *paths; paths++)
        if (is_card_file(*paths))
            g_strv_builder_add(files, *paths);
    return g_strv_builder_end(files);
}

/* The scratch folder gets all that the loader may ask for. `program` may be NULL. */
static bool copy_for_loader(struct launch *launch, const char *program, char *const *card_copies,
                            GError **error)
{
    struct session *session = launch->target->session;
    g_autofree char *card_path =
        g_strdup(g_environ_getenv(launch->variables, LIBRARY_PATH))
            ?: target_read_word(launch->target, "/proc/self/environ", LIBRARY_PATH "=");
    bool has_card_path = card_path && *card_path;
    g_autofree char *whole_path =
        g_strconcat(session->scratch, has_card_path ? ":" : NULL, card_path, NULL);
    g_autoptr(GPtrArray) files =
        libraries_to_copy(launch->target, program, card_copies, whole_path, error);
    if (!files)
        return false;
    for (char *const *path = card_copies; launch->request->folder && *path; path++)
        g_ptr_array_add(files, g_strdup(*path));
    if (program && !is_among(card_copies, program))
        g_ptr_array_add(files, g_strdup(program));
    for (guint i = 0; i < files->len; i++)
        if (!upload(session, files->pdata[i], session->scratch, launch->origins, error))
            return false;
    launch->variables = g_environ_setenv(launch->variables, LIBRARY_PATH, whole_path, true);
    if (program)
        launch->program = g_build_filename(session->scratch, text_base_name(program), NULL);
    return true;
}

static bool copy_all(struct launch *launch, GError **error)
{
    struct session *session = launch->target->session;
    const struct request *request = launch->request;
    const char *program = is_card_file(request->command[0]) ? request->command[0] : NULL;
    bool is_card = target_is_card(launch->target);
    if (program && !is_card)
        return error_fail(error, "%s is built for a Xeon Phi card, and %s is an %s machine",
                          program, session->destination, session->hello.machine);
    if (program && access(program, X_OK) < 0)
        return error_fail(error, "cannot run %s: %s", program, g_strerror(errno));
    g_auto(GStrv) card_copies = card_files_among(is_card ? request->copies : NULL);
    bool needs_loader = program || *card_copies;
    if (needs_loader || (request->copies && !request->folder)) {
        if (!upload_make_scratch(session, error))
            return false;
        launch->folder = request->folder ?: session->scratch;
    }
    for (char **path = request->copies; path && *path; path++)
        if (!upload(session, *path, launch->folder, launch->origins, error))
            return false;
    return !needs_loader || copy_for_loader(launch, program, card_copies, error);
}

static void add_word(GByteArray *words, const char *word)
{
    g_byte_array_append(words, (const uint8_t *)word, strlen(word) + 1);
}

static bool send_command(const struct launch *launch, GError **error)
{
    struct wire_command command = {.stack_size = launch->request->stack_size,
                                   .variable_count = g_strv_length(launch->variables)};
    relay_choose_outlets(command.outlets);
    g_autoptr(GByteArray) words = g_byte_array_new();
    add_word(words, launch->folder ?: "");
    for (char **variable = launch->variables; *variable; variable++)
        add_word(words, *variable);
    add_word(words, launch->program ?: launch->request->command[0]);
    for (char *const *word = launch->request->command + 1; *word; word++)
        add_word(words, *word);
    if (words->len > WIRE_MESSAGE_LIMIT - sizeof command)
        return error_usage(error, "the command line is longer than the limit of %d MiB",
                           WIRE_MESSAGE_LIMIT >> 20);
    session_send(launch->target->session, WIRE_COMMAND, &command, sizeof command, words->data,
                 words->len);
    return true;
}

bool launch_prepare(struct target *target, const struct request *request, struct origins *origins,
                    GError **error)
{
    if (!request->command)
        return true;
    bool is_remote = target->session->destination;
    struct launch launch = {target, request, origins, g_new0(char *, 1), .folder = request->folder};
    if (is_remote)
        set_chosen(&launch.variables, environ, is_forwarded);
    set_chosen(&launch.variables, request->variables, NULL);
    if (!request->reads_indices) /* such a command outlives micprof */
        orphans_adopt(target->session->orphans);
    bool is_ready = (!is_remote || copy_all(&launch, error)) && send_command(&launch, error);
    g_strfreev(launch.variables);
    g_free(launch.program);
    return is_ready;
}

char *launch_suggest_copy(const struct target *target, const struct request *request)
{
    if (!target->session->uses_scratch || request->folder)
        return NULL;
    for (char *const *word = request->command + 1; *word; word++) {
        const char *path = *word + (g_str_has_prefix(*word, "./") ? 2 : 0);
        g_autofree char *top = g_strndup(path, strcspn(path, "/"));
        if (*top && *top != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !is_among(request->copies, top))
            return g_strdup_printf("%s is on this machine, and was not copied to %s. If the "
                                   "command reads it, add --copy %s",
                                   path, target->session->destination, top);
    }
    return NULL;
}

char *launch_tidy(struct target *target, const struct request *request, bool is_linked)
{
    struct session *session = target->session;
    if (!is_linked && session->uses_scratch && !request->folder)
        return g_strdup_printf("if the command wrote files, they are in %s:%s",
                               session->destination, session->scratch);
    if (!is_linked || !session->destination || session_ask(session, WIRE_TIDY, NULL, 0, "") <= 0)
        return NULL;
    bool keeps_scratch = session->uses_scratch && target_has_file(target, session->scratch);
    return g_strdup_printf("what the command wrote is in %s:%s", session->destination,
                           keeps_scratch ? session->scratch : request->folder ?: "");
}
