#!/usr/bin/env bats
# The HTML report in headless Chromium. Each test writes some pages, and a script works them.

load ../cli/common
load ../cli/pictures

browse() {
    NODE_PATH=$MICPROF_BUILD/node/node_modules node "$BATS_TEST_DIRNAME/$1.cjs"
}

# assemble NAME LINE [OPTION...]: a program of one function, whose code is line 3 of NAME.s.
assemble() {
    printf '%s\n' '.globl _start' '.type _start, @function' "_start: $2" '.size _start, . - _start' >"$1.s"
    gcc -nostdlib -static "${@:3}" "$1.s" -o "$1"
}

# The main thread spends the first of 100 ms in a runtime with no lines, and then 30 threads gather.
serial_run() {
    local landing
    landing=$(address_of shuffling "$BINARIES/spmv.mic")
    assemble libiomp5.so 'mov (%rdi), %eax; landing: inc %eax; ret'
    printf '%s\n' "event L2_DATA_READ_MISS_MEM_FILL 1000" "image libiomp5.so" \
        "samples 0 1000 1 $(address_of landing libiomp5.so) 90 0 0" "image $BINARIES/spmv.mic"
    for thread in $(seq 30); do
        echo "samples 0 $((1000 + thread)) $thread $landing 2 999 0"
    done
}

# Two gathers of one source line.
twins_run() {
    assemble twins 'vgatherdpd %ymm1, (%rsi,%xmm0,8), %ymm2; one: nop; vgatherdpd %ymm1, (%rdi,%xmm0,8), %ymm3; two: ret' -g
    printf '%s\n' "event cpu-clock 1000000" "image twins" \
        "samples 0 1000 1 $(address_of one twins) 50 0 1" "samples 0 1000 1 $(address_of two twins) 40 0 1"
}

@test "every interaction on 244 threads gives the figures of the command line" {
    seq -f 'statement(%g);' 900 >spmv.c
    card_run | make_capture micprof.data
    micprof report --format html -o report.html
    browse interactions
}

@test "ranks, the model, imports, filters, no samples and hostile names" {
    for rank in 0 1 2; do
        card_run "rank $rank 3 1" "host card$rank" | make_capture "r$rank.data"
    done
    micprof report r?.data -o ranks.html
    micprof report r0.data -e CPU_CLK_UNHALTED --time 0.2,0.4 --tid 1001-1008 -o filtered.html
    micprof report "$ROOT/tests/tables/founding.csv" --binary "$BINARIES/spmv.mic" -o table.html
    printf '%s\n' "event cpu-clock 1000000" "total 0 1 0" | make_capture empty.data
    micprof report empty.data -o empty.html
    micprof record -q --on model -o model.data -- "$MICPROF_BUILD/lib/micprof/gather-x86_64" --threads 2 --footprint 1M --passes 1
    micprof report model.data -o model.html
    serial_run | make_capture serial.data
    micprof report serial.data -o serial.html
    twins_run | make_capture twins.data
    micprof report twins.data -o twins.html
    record_hostile
    micprof report -o hostile.html
    browse inputs
}
