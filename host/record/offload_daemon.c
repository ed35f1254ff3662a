#include "host/record/offload_daemon.h"

#include <inttypes.h>

#include "host/base/error.h"

#define DAEMON "coi_daemon"
#define EACH_AS_ITS_OWNER "_Authorized"

enum { NAME_FIELD, ID_FIELD = 2 };

/* In the target's /etc/passwd, one field of the account whose other field is `known`. */
static char *look_up(struct target *target, int known_field, const char *known, int field)
{
    g_autofree char *accounts = target_read_text(target, "/etc/passwd");
    g_auto(GStrv) lines = g_strsplit(accounts ?: "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", -1);
        if (g_strv_length(fields) > ID_FIELD && strcmp(fields[known_field], known) == 0)
            return g_strdup(fields[field]);
    }
    return NULL;
}

bool offload_daemon_check(struct target *target, GError **error)
{
    struct session *session = target->session;
    const char *card = session->destination ?: "this machine";
    int pid = session_ask(session, WIRE_FIND, NULL, 0, DAEMON);
    if (pid <= 0)
        return error_fail(error,
                          "no offload daemon (" DAEMON ") runs on %s, so nothing can be offloaded "
                          "there. %s",
                          card,
                          session->destination ? "Have root start it: /etc/init.d/coi start"
                                               : "Name the card with --on");
    if (session->hello.uid == 0)
        return true;

    /* The daemon either becomes its one user, or stays root and gives each job to its owner. */
    g_autofree char *arguments = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *option = target_read_word(target, arguments, "--coiuser=");
    bool is_by_owner = g_strcmp0(option, EACH_AS_ITS_OWNER) == 0;
    const char *name = is_by_owner ? g_get_user_name() : option;
    g_autofree char *id = name
                              ? look_up(target, NAME_FIELD, name, ID_FIELD)
                              : g_strdup_printf("%" PRId64, target_read_status(target, pid, "Uid"));
    if (!id || g_ascii_strtoll(id, NULL, 10) == session->hello.uid)
        return true;

    g_autofree char *owner = look_up(target, ID_FIELD, id, NAME_FIELD);
    const char *host = strrchr(card, '@') ? strrchr(card, '@') + 1 : card;
    return error_fail(
        error,
        "the offload daemon on %s will run the card's process as %s, and only that "
        "user or root may sample it. Use --on root@%s, or %s%s%s%s",
        card, owner ?: id, host,
        is_by_owner ? "--on " : "have root restart the daemon with --coiuser=" EACH_AS_ITS_OWNER,
        is_by_owner ? name : "", is_by_owner ? "@" : "", is_by_owner ? host : "");
}
