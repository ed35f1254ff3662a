#!/usr/bin/env python3
"""random_indices.py SEED COUNT: prints a program that shows what its own gathers really do.

Each function makes an index vector from an argument, with random AVX-512 instructions in a loop.
It stores the vector, and then gathers with it under an empty mask that is not a constant. The
program prints a line for each execution: the function, and the stride in bytes or `uneven`.
"""
import random
import sys

LANES = 16


def operand(width="z"):
    return f"%{width}mm{random.randrange(3)}"


def instruction(label):
    size = random.choice("ddq")
    kind, control = random.choice("zzzy"), random.choice([0, 0x44, 0xee, 0x1b, 0xe4, 0x11, 1, 2])
    a, b, to = operand(kind), operand(kind), operand(kind)
    constant = f"ramp_{size}+{64 * random.randrange(3)}(%rip)"
    scalar = random.choice({"d": ["%edi", "%ecx", "%eax"], "q": ["%rdi", "%rcx", "%rax"]}[size])
    mask = random.choice(["", "", "", "{%k2}", "{%k3}"])
    return random.choice([
        f"vmovdqa{32 if size == 'd' else 64} {constant}, {to}{mask}",
        f"vpbroadcast{size} {scalar}, {to}{mask}",
        f"vpbroadcast{size} {operand('x')}, {to}",
        f"vpadd{size} {constant}, {a}, {to}{mask}",
        f"vpadd{size} ramp_{size}+8(%rip){{1to{16 if size == 'd' else 8}}}, {operand()}, %zmm0",
        f"vp{random.choice(['add', 'sub', 'mull', 'and', 'or', 'xor'])}{size} {a}, {b}, {to}{mask}",
        f"vp{random.choice(['sll', 'sll', 'srl', 'sra'])}{size} ${random.randrange(4)}, {a}, {to}",
        f"vpmuludq {a}, {b}, {to}",
        f"vpshufd ${control}, {a}, {to}{mask}",
        f"vpermq ${control}, {a}, {to}",
        f"vpermd {a}, {b}, {to}",
        f"valignd ${control}, {a}, {b}, {to}",
        f"vshufi32x4 ${control}, {a}, {b}, {to}",
        f"vperm2i128 ${control}, {operand('y')}, {operand('y')}, {operand('y')}",
        f"vpblendd ${random.choice([0xaa, 0xaa, 3])}, %ymm1, {operand('y')}, {operand('y')}",
        f"vpandq low_half(%rip){{1to8}}, {operand()}, {operand()}",
        f"vpsrldq $8, {a}, {to}",
        f"vpunpcklqdq {a}, {b}, {to}",
        f"vextracti32x4 ${control % 4}, {operand()}, {operand('x')}",
        f"vinserti32x8 ${control % 2}, {operand('y')}, {operand()}, {operand()}",
        f"vpmov{random.choice('sz')}xdq {operand('y')}, {operand()}",
        f"vpmovqd {operand()}, {operand('y')}",
        f"vmovdqu32 {operand()}, -{random.choice([64, 96, 128])}(%rsp)",
        f"vmovdqu32 -{random.choice([64, 128])}(%rsp), {operand()}",
        f"mov %edi, -{random.choice([60, 64])}(%rsp)",
        f"mov ${random.randrange(1, 9)}, %eax",
        f"test $1, %edi; jz {label}; vmovdqa32 {a}, {to}; {label}:",
    ])


def function(name):
    size, lanes, index, data = random.choice(
        [("d", 16, "z", "z"), ("d", 8, "y", "y"), ("d", 4, "x", "x"), ("q", 8, "z", "y")])
    steps = [instruction(f".L{name}_{i}") for i in range(random.randrange(1, 6))]
    cut = random.randrange(len(steps) + 1)
    print(f""".type {name}, @function
{name}:
    kmovw %edx, %k1; kmovw %edi, %k3; mov $0xff, %eax; kmovw %eax, %k2; mov $3, %ecx
    vmovdqa32 ramp_{size}(%rip), %zmm0; vpbroadcast{size} %{'e' if size == 'd' else 'r'}di, %zmm1
    vmovdqa32 ramp_{size}+64(%rip), %zmm2; vmovdqu32 %zmm2, -64(%rsp); vmovdqu32 %zmm1, -128(%rsp)
    {'; '.join(steps[:cut])}
1:  {'; '.join(steps[cut:])}
    vmovdqu32 %zmm0, (%rsi)
    vpgather{size}d (%rsi,%{index}mm0,1), %{data}mm7{{%k1}}
    add $64, %rsi; dec %ecx; jnz 1b
    ret
.size {name}, . - {name}""")
    return f'    show("{name}", {name}, {4 if size == "d" else 8}, {lanes});'


def main():
    random.seed(int(sys.argv[1]))
    print('__asm__(R"(\n.section .rodata\n.balign 64')
    for label, directive, count in ("ramp_d", ".long", LANES), ("ramp_q", ".quad", LANES // 2):
        print(f"{label}:")
        for step in 1, 12, -4:
            print(directive, ", ".join(str(100 + step * lane) for lane in range(count)))
    print("low_half: .quad 0xffffffff\n.text")
    calls = [function(f"f{number}") for number in range(int(sys.argv[2]))]
    print(')");')
    print(*(f"void f{number}(long, void *, int);" for number in range(len(calls))))
    print("""#include <stdio.h>
static void show(const char *name, void (*run)(long, void *, int), int size, int lanes)
{
    union { int d[16]; long q[8]; } seen[3];
    for (long argument = 1000; argument < 9000; argument += 1237) {
        run(argument, seen, 0);
        for (int trip = 0; trip < 3; trip++) {
            long stride = 0, is_even = 1;
            for (int lane = lanes - 1; lane > 0; lane--) {
                long step = size == 4 ? seen[trip].d[lane] - seen[trip].d[lane - 1]
                                      : seen[trip].q[lane] - seen[trip].q[lane - 1];
                is_even &= lane == lanes - 1 || step == stride;
                stride = step;
            }
            printf(is_even ? "%s %ld\\n" : "%s uneven\\n", name, stride);
        }
    }
}
int main(void)
{""", *calls, "}", sep="\n")


main()
