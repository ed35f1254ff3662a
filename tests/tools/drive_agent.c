/* Asks one thing of an agent, with none of the probes of `micprof record`, which an emulator fails.
 *
 * Usage: drive_agent AGENT hello | AGENT fetch PATH | AGENT launch COMMAND...
 * Prints the machine, the file's text, or the command's exit status. */
#include <stdio.h>
#include <sys/wait.h>

#include "host/base/error.h"
#include "host/record/target.h"

static bool fetch(struct session *session, const char *path, GError **error)
{
    g_autofree char *text = target_read_text(&(struct target){.session = session}, path);
    if (!text)
        return error_fail(error, "cannot fetch %s", path);
    puts(text);
    return true;
}

static bool launch(struct session *session, char **words, GError **error)
{
    g_autoptr(GString) command = g_string_new(NULL);
    g_string_append_c(command, '\0'); /* no folder */
    for (; *words; words++)
        g_string_append_len(command, *words, strlen(*words) + 1);
    struct wire_counter counter = {.role = WIRE_ROLE_COUNT, .leader = WIRE_NONE, .turn = WIRE_NONE};
    uint32_t cpu = 0;
    session_send(session, WIRE_COUNTER, &counter, sizeof counter, &cpu, sizeof cpu);
    struct wire_start start = {.scope = WIRE_SCOPE_COMMAND, .ring_pages = 1, .turns = 1};
    session_send(session, WIRE_COMMAND, &(struct wire_command){0}, sizeof(struct wire_command),
                 command->str, command->len);
    SESSION_SEND(session, WIRE_START, &start);

    struct message message;
    while (session_wait(session, &message, error)) {
        struct wire_failed failure;
        struct wire_number status;
        if (message.type == WIRE_FAILED && cursor_copy(&message.body, &failure, sizeof failure))
            return error_fail(error, "cannot launch: %s", g_strerror(failure.error));
        if (message.type == WIRE_DONE && cursor_copy(&message.body, &status, sizeof status)) {
            printf("exit %d\n", WIFEXITED(status.value) ? WEXITSTATUS(status.value) : -1);
            return true;
        }
    }
    return false;
}

static bool drive(int argc, char **argv, GError **error)
{
    if (argc < 3)
        return error_fail(error, "give an agent and what to ask of it");
    AUTO(signals) *signals = signals_hold();
    AUTO(session) *session = session_start(&(struct endpoint){.agent = argv[1]}, signals, error);
    if (!session)
        return false;
    if (argc == 4 && strcmp(argv[2], "fetch") == 0)
        return fetch(session, argv[3], error);
    if (strcmp(argv[2], "launch") == 0)
        return launch(session, argv + 3, error);
    if (strcmp(argv[2], "hello") != 0)
        return error_fail(error, "unknown request %s", argv[2]);
    puts(session->hello.machine);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (drive(argc, argv, &error))
        return 0;
    fprintf(stderr, "drive_agent: %s\n", error->message);
    return 1;
}
