/* The model as a Valgrind tool. The agent starts it, with MODEL_OPTION and the command. */
#include <linux/elf.h>

#include "mic_agent/model/valgrind/calls.h"
#include "mic_agent/model/valgrind/quiet.h"
#include "mic_agent/model/valgrind/report.h"
#include "mic_agent/model/valgrind/turns.h"

Int VG_(safe_fd)(Int fd);
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT size, UInt protection, Int fd, Off64T offset);
SysRes VG_(pre_exec_check)(const HChar *path, Int *fd, Bool allows_setuid);

static const HChar *own_option;
static int socket_fd, session_fd;

static Bool take_option(const HChar *option)
{
    bool is_own = VG_(strncmp)(option, MODEL_OPTION, sizeof MODEL_OPTION - 1) == 0;
    if (is_own)
        own_option = option;
    return is_own;
}

static void print_usage(void)
{
    VG_(printf)("    This is micprof's model. `micprof record --on model` starts it.\n");
}

/* Moves a descriptor up among Valgrind's own, which the program can neither use nor close. */
static int hide(const HChar *number, HChar **end)
{
    int fd = VG_(safe_fd)((Int)VG_(strtoll10)(number, end));
    CORE_CALL(fcntl, fd, VKI_F_SETFD, 0);
    return fd;
}

/* Valgrind passes its options on at an exec. */
static void rewrite_option(const HChar *name)
{
    static HChar option[VKI_PATH_MAX];
    VG_(snprintf)(option, sizeof option, MODEL_OPTION "%d,%d,%s", socket_fd, session_fd, name);
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        HChar **word = VG_(indexXA)(VG_(args_for_valgrind), i);
        if (VG_(strcmp)(*word, own_option) == 0)
            *word = option;
    }
}

static struct model_session *join_session(void)
{
    if (!own_option) {
        print_usage();
        VG_(exit)(2);
    }
    HChar *end;
    socket_fd = hide(own_option + sizeof MODEL_OPTION - 1, &end);
    session_fd = hide(end + 1, &end);
    quiet_restore_name(end + 1);
    report_start(socket_fd);
    SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
        VKI_PAGE_SIZE, VKI_PROT_READ | VKI_PROT_WRITE, session_fd, 0);
    tl_assert(!sr_isError(mapped));
    return (struct model_session *)sr_Res(mapped);
}

static void start(void)
{
    struct model_session *session = join_session();
    machine.settings = session->settings;
    machine.on_sample = report_sample;
    turns_start(session);
    quiet_restore_environment();

    const HChar *name = VG_(basename)(VG_(args_the_exename));
    CORE_CALL(prctl, VKI_PR_SET_NAME, name);
    report_name(VG_(gettid)(), name, true);
}

static void finish(Int status)
{
    report_all();
}

static void note_protection(Addr start, SizeT size, Bool reads, Bool writes, Bool runs)
{
    if (!reads)
        turns_note_unmapping(start, size);
    if (runs)
        report_code(start, size);
}

static void note_mapping(Addr start, SizeT size, Bool reads, Bool writes, Bool runs, ULong debug)
{
    note_protection(start, size, reads, writes, runs);
}

static bool has_privileges(int fd)
{
    struct vg_stat status = {0};
    VG_(fstat)(fd, &status);
    return status.mode & (VKI_S_ISUID | VKI_S_ISGID) ||
           CORE_CALL(fgetxattr, fd, "security.capability") >= 0;
}

/* Valgrind cannot run a set-user-ID program, nor one for another machine. Those run unrecorded. */
Bool WRAP(vgPlain_should_we_trace_this_child)(const HChar *path, const HChar **arguments);
Bool WRAP(vgPlain_should_we_trace_this_child)(const HChar *path, const HChar **arguments)
{
    enum { MACHINE_K1OM = 181 };
    rewrite_option(arguments && core_is_readable((Addr)arguments[0], 1) ? arguments[0] : path);
    Int fd;
    if (sr_isError(VG_(pre_exec_check)(path, &fd, True)))
        return False;
    Elf64_Ehdr header = {0};
    CORE_CALL(pread64, fd, &header, sizeof header, 0);
    bool is_privileged = has_privileges(fd);
    VG_(close)(fd);
    if (is_privileged)
        return False;
    if (VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) != 0)
        return True;
    if (header.e_machine == MACHINE_K1OM) {
        report_obstacle(WIRE_OBSTACLE_K1OM, 0, path);
        turns_give_up();
    }
    return header.e_machine == EM_X86_64;
}

static void introduce(void)
{
    VG_(details_name)("micprof");
    VG_(details_description)("a model of the Xeon Phi's memory system");
    VG_(details_copyright_author)("It links Valgrind's core, and so is under the GNU GPL.");
    VG_(details_bug_reports_to)("micprof's issue tracker");
    VG_(details_avg_translation_sizeB)(400);
    VG_(basic_tool_funcs)(start, instrument_block, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(track_new_mem_startup)(note_mapping);
    VG_(track_new_mem_mmap)(note_mapping);
    VG_(track_change_mem_mprotect)(note_protection);
    VG_(track_die_mem_munmap)(turns_note_unmapping);
    VG_(track_die_mem_brk)(turns_note_unmapping);
    calls_start();
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
