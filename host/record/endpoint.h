/* Where the agent is to run, and how to get there. */
#pragma once

struct endpoint {
    const char *destination; /* for ssh; NULL for this machine */
    const char *model;       /* `model` and its options, if the command is to run on that */
    char **rsh;              /* the words that replace ssh, or NULL */
    const char *agent;       /* one that is on the target already, or NULL */
    char *own_files;         /* the folder with micprof's agents */
};
