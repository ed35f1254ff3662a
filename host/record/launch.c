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

static bool is_card_program(const char *command)
{
    AUTO(needs) *needs = needs_of_card_file(command);
    return needs;
}

static bool is_among(char *const *paths, const char *library)
{
    for (; paths && *paths; paths++)
        if (strcmp(text_base_name(*paths), text_base_name(library)) == 0)
            return true;
    return false;
}

static bool copy_program(struct launch *launch, GError **error)
{
    struct session *session = launch->target->session;
    const struct request *request = launch->request;
    const char *program = request->command[0];
    g_autofree char *card_path =
        g_strdup(g_environ_getenv(launch->variables, LIBRARY_PATH))
            ?: target_read_word(launch->target, "/proc/self/environ", LIBRARY_PATH "=");
    bool has_card_path = card_path && *card_path;
    g_autofree char *whole_path =
        g_strconcat(session->scratch, has_card_path ? ":" : NULL, card_path, NULL);
    g_autoptr(GPtrArray) files = libraries_to_copy(launch->target, program, whole_path, error);
    if (!files)
        return false;
    g_ptr_array_add(files, g_strdup(program));
    for (guint i = 0; i < files->len; i++)
        if ((request->folder || !is_among(request->copies, files->pdata[i])) &&
            !upload(session, files->pdata[i], session->scratch, launch->origins, error))
            return false;
    launch->variables = g_environ_setenv(launch->variables, LIBRARY_PATH, whole_path, true);
    launch->program = g_build_filename(session->scratch, text_base_name(program), NULL);
    return true;
}

static bool copy_all(struct launch *launch, GError **error)
{
    struct session *session = launch->target->session;
    const struct request *request = launch->request;
    bool copies_program = is_card_program(request->command[0]);
    if (copies_program && !processor_is_knc(&launch->target->processor))
        return error_fail(error, "%s is built for a Xeon Phi card, and %s is an %s machine",
                          request->command[0], session->destination, session->hello.machine);
    if (copies_program && access(request->command[0], X_OK) < 0)
        return error_fail(error, "cannot run %s: %s", request->command[0], g_strerror(errno));
    if (copies_program || (request->copies && !request->folder)) {
        if (!upload_make_scratch(session, error))
            return false;
        launch->folder = request->folder ?: session->scratch;
    }
    for (char **path = request->copies; path && *path; path++)
        if (!upload(session, *path, launch->folder, launch->origins, error))
            return false;
    return !copies_program || copy_program(launch, error);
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
    bool is_ready = (!is_remote || copy_all(&launch, error)) && send_command(&launch, error);
    g_strfreev(launch.variables);
    g_free(launch.program);
    return is_ready;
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
