/* Valgrind's tool interface, and the few parts of its core that the model needs beyond that. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pub_tool_basics.h>

#include <libvex_guest_amd64.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>
#include <pub_tool_xarray.h>

#include <pub_tool_clientstate.h>

/* The linker sends the core's calls of a function to its WRAP, which may call the REAL one. */
#define WRAP(name) __wrap_##name
#define REAL(name) __real_##name

SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord,
                       RegWord);

/* CORE_CALL(close, fd) gives the result or -errno. */
#define CORE_CALL(name, ...) CORE_CALL_PADDED(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define CORE_CALL_PADDED(number, a, b, c, d, e, f, ...)                                            \
    core_result(VG_(do_syscall)(number, (RegWord)(a), (RegWord)(b), (RegWord)(c), (RegWord)(d),    \
                                (RegWord)(e), (RegWord)(f), 0, 0))

static inline long core_result(SysRes result)
{
    return sr_isError(result) ? -(long)sr_Err(result) : (long)sr_Res(result);
}

static inline bool core_is_readable(uint64_t address, uint64_t size)
{
    return VG_(am_is_valid_for_client)(address, size, VKI_PROT_READ);
}

static inline bool core_is_text(uint64_t address, const char *text)
{
    size_t size = VG_(strlen)(text) + 1;
    return core_is_readable(address, size) && !VG_(memcmp)((const void *)address, text, size);
}

/* The kernel's numbers, which Valgrind lacks. */
enum { CORE_ADVICE_HUGE = 14, CORE_ADVICE_NOT_HUGE = 15, CORE_MAP_HUGE = 0x40000 };

/* The instrumented code keeps its place in the trace beside the registers, in their shadow. */
enum { SHADOW_CURSOR = 16, SHADOW_LIMIT = 24 };
