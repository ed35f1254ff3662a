#include "mic_agent/model/valgrind/quiet.h"

#include "mic_agent/model/valgrind/core.h"

extern UWord *VG_(client_auxv);
extern Int VG_(cl_exec_fd);
SysRes VG_(am_mmap_anon_float_client)(SizeT size, Int protection);

/* The auxiliary vector follows the environment directly, and ends with a key of 0. */
static void remove_variable(HChar **entry)
{
    UWord *end = VG_(client_auxv);
    while (*end)
        end += 2;
    VG_(memmove)(entry, entry + 1, (char *)(end + 2) - (char *)(entry + 1));
    VG_(client_auxv)--;
}

void quiet_restore_environment(void)
{
    static const char name[] = "LD_PRELOAD=";
    for (HChar **entry = VG_(client_envp); *entry; entry++) {
        if (VG_(strncmp)(*entry, name, sizeof name - 1) != 0)
            continue;
        const char *colon = VG_(strchr)(*entry, ':');
        if (colon)
            VG_(memmove)(*entry + sizeof name - 1, colon + 1, VG_(strlen)(colon));
        else
            remove_variable(entry--);
    }
}

void quiet_restore_name(const char *name)
{
    /* A script has its interpreter's words before these, and gets its path in any case. */
    Word count = 1 + VG_(sizeXA)(VG_(args_for_client));
    HChar **words = VG_(client_envp) - 1 - count;
    SizeT room = VG_(strlen)(words[0]), length = VG_(strlen)(name);
    if ((Word)words[-1] == count && length <= room)
        words[0] = VG_(memcpy)(words[0] + room - length, name, length);
}

uint64_t quiet_path_to_run(uint64_t path)
{
    if (!core_is_text(path, "/proc/self/exe"))
        return path;
    /* Valgrind takes a path only from the program's memory. */
    SysRes page = VG_(am_mmap_anon_float_client)(VKI_PATH_MAX, VKI_PROT_READ | VKI_PROT_WRITE);
    HChar link[64];
    VG_(snprintf)(link, sizeof link, "/proc/self/task/%d/fd/%d", VG_(gettid)(), VG_(cl_exec_fd));
    return !sr_isError(page) && CORE_CALL(readlink, link, sr_Res(page), VKI_PATH_MAX - 1) > 0
               ? sr_Res(page)
               : path;
}

/* The link itself would not do: before another thread's exec, Valgrind ends the main one. And
 * /proc/thread-self is newer than CentOS 7's kernel. */
static const HChar *own_path(void)
{
    static HChar path[VKI_PATH_MAX];
    CORE_CALL(readlink, "/proc/self/exe", path, sizeof path - 1);
    return path;
}

/* The tool is its own launcher, also for the programs that this one runs. */
const HChar *WRAP(vgPlain_getenv)(const HChar *name), *REAL(vgPlain_getenv)(const HChar *name);
const HChar *WRAP(vgPlain_getenv)(const HChar *name)
{
    if (VG_(strcmp)(name, "VALGRIND_LAUNCHER") == 0)
        return own_path();
    return VG_(strcmp)(name, "VALGRIND_LIB") == 0 ? NULL : REAL(vgPlain_getenv)(name);
}

/* Its remarks on the program, such as on a stack that it does not know, are of no use here. The
 * report that memory has run out is. */
UInt WRAP(vgPlain_message)(VgMsgKind kind, const HChar *format, ...);
UInt WRAP(vgPlain_message)(VgMsgKind kind, const HChar *format, ...)
{
    if (!VG_(strstr)(format, "memory"))
        return 0;
    va_list arguments;
    va_start(arguments, format);
    UInt length = VG_(vmessage)(kind, format, arguments);
    va_end(arguments);
    return length;
}

/* What model.mk has the linker call in place of the functions that are to do nothing. */
UWord quiet_nothing(void);
UWord quiet_nothing(void)
{
    return 0;
}
