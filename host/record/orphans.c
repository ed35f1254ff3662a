#include "host/record/orphans.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct orphans {
    char *own_agent;
};

struct orphans *orphans_new(const char *own_agent)
{
    siginfo_t change;
    if (waitid(P_ALL, 0, &change, WEXITED | WNOHANG | WNOWAIT) == 0)
        return NULL;
    struct orphans *orphans = g_new(struct orphans, 1);
    orphans->own_agent = g_strdup(own_agent);
    return orphans;
}

void orphans_adopt(const struct orphans *orphans)
{
    if (orphans)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void orphans_finish(struct orphans *orphans, struct channel *channel)
{
    if (!orphans)
        return;
    int adopts = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    if (adopts && channel && channel->is_broken) {
        channel_close(channel); /* they are handed over by the time that it can be reaped */
        g_autofree char *self = g_strdup_printf("%d", getpid());
        const char *words[] = {orphans->own_agent, "orphans", self, NULL};
        g_spawn_sync(NULL, (char **)words, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    g_free(orphans->own_agent);
    g_free(orphans);
}
