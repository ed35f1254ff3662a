/* Spends time in generated code, in the vDSO and in the kernel. */
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    /* 1: dec %rdi; jnz 1b; ret */
    static const unsigned char count_down[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
    void *code = mmap(NULL, sizeof count_down, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    ((void (*)(long))memcpy(code, count_down, sizeof count_down))(200000000);

    struct timespec now;
    for (int i = 0; i < 20000000; i++)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    for (int i = 0; i < 500000; i++)
        getppid();
    return 0;
}
