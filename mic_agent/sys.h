/* System calls, all of which Linux 2.6.38 has. Failures come back as -errno. */
#pragma once

#include <asm/unistd.h>
#include <linux/errno.h>
#include <linux/fcntl.h>
#include <stdbool.h>
#include <stddef.h>

#include "mic_agent/machine.h"

/* SYS(close, fd): missing arguments are 0. */
#define SYS(name, ...) SYS_PADDED(__NR_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                  \
    machine_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define SIGNAL_BIT(signal) (1UL << ((signal)-1))

enum { SYS_PAGE_SIZE = 4096, SYS_PATH_LIMIT = 4096, NS_PER_MS = 1000000 };

_Noreturn void sys_exit(int status);

/* Zeroed pages, which cost nothing until they are touched. Ends the agent if there are none. */
void *sys_allocate(size_t size);

uint64_t sys_now_ns(void);

/* Never blocks on a FIFO, and never reaches the command. */
long sys_open_for_reading(const char *path);

/* Reads until the buffer is full or the file ends. */
long sys_read_fully(int fd, void *buffer, size_t size);

/* A short file as a string; empty if it cannot be read. Returns its length. */
size_t sys_read_text(const char *path, char *text, size_t size);
