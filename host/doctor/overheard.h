/* Keeps what ssh and the workload print, so that it becomes part of a finding. */
#pragma once

struct overheard {
    int file;
    int saved[3]; /* micprof's own standard streams */
};

/* Until overheard_end, standard input is empty and both outputs are kept. */
void overheard_begin(struct overheard *overheard);

/* The last of what was printed, as one line in brackets after a space; or "". Free with g_free. */
char *overheard_end(struct overheard *overheard);

/* The same in two steps: what was printed, up to its last MiB; and that line. */
char *overheard_end_whole(struct overheard *overheard);
char *overheard_summary(const char *whole);
