#include "mic_agent/machine.h"

long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static struct cpuid cpuid(uint32_t leaf, uint32_t subleaf)
{
    struct cpuid result;
    __asm__("cpuid"
            : "=a"(result.eax), "=b"(result.ebx), "=c"(result.ecx), "=d"(result.edx)
            : "a"(leaf), "c"(subleaf));
    return result;
}

struct cpuid machine_cpuid(uint32_t leaf)
{
    return cpuid(leaf, 0);
}

uint32_t machine_xsave_offset(uint32_t component)
{
    return cpuid(0xd, component).ebx;
}

/* The arguments stand where clone wants them but for the fourth. It ignores the third and fifth,
 * which the new task inherits. */
__asm__(".text\n"
        ".globl machine_clone, machine_signal_return\n"
        "machine_clone:\n"
        "    mov %rcx, %r10\n"
        "    mov $56, %eax\n" /* clone */
        "    syscall\n"
        "    test %rax, %rax\n"
        "    jz 1f\n"
        "    ret\n"
        "1:  mov %rdx, %rdi\n"
        "    call *%r8\n"
        "    xor %edi, %edi\n"
        "    mov $60, %eax\n" /* exit */
        "    syscall\n"
        "machine_signal_return:\n"
        "    mov $15, %eax\n" /* rt_sigreturn */
        "    syscall\n");
