#!/usr/bin/env bats
# The kernels get the advice that mends them, and the patterns that they were given.

load common

setup() {
    needs_cpu_feature avx2
    cd "$BATS_TEST_TMPDIR" || return
    export OMP_WAIT_POLICY=passive
    PATH=$MICPROF_BUILD/tests/plain/bin:$PATH
}

# natively PASSES KERNEL_ARGUMENT...: runs longer for as long as that is the advice. One thread by
# default, since on a busy machine two equal ones take unequal times.
natively() {
    local passes
    for ((passes = $1; passes <= 64 * $1; passes *= 2)); do
        micprof record -q -e cpu-clock -F 4000 --indices -- \
            env OMP_NUM_THREADS=1 micprof-kernel "${@:2}" --isa avx2 --repeat "$passes" >/dev/null
        [[ $(json '.rows[0].advice' gathers) == measure ]] || return 0
    done
    return 1
}

modelled() {
    micprof record -q --on model -- micprof-kernel "$@" --isa avx2 --repeat 2 --threads 2 >/dev/null
}

# mends ADVICE OPTION COMMAND...: the command gets the advice, and with the option no longer.
mends() {
    "${@:3}"
    equal "$(json '.rows[0].advice' gathers)" "$1"
    # On a busy machine, equal threads really take unequal times in one run of ten.
    for _ in 1 2 3 4; do
        "${@:3}" "$2"
        [[ $(json '.rows[0].advice' gathers) == rebalance ]] || break
    done
    holds ".rows | all(.advice != \"$1\")" gathers
}

# has_lanes PATTERN LINES
has_lanes() {
    holds ".rows[0] | .pattern == \"$1\" and (.lines / ($2) - 1 | fabs) < 0.05" gathers
}

@test "regular gathers are to be a broadcast, a load or a structure of arrays" {
    mends broadcast --mend=broadcast natively 300 gather --pattern uniform --footprint 32K
    mends load --mend=load natively 300 gather --pattern contiguous --footprint 32K
    mends soa --mend=soa natively 3000 particles --size 64K
}

@test "a sparse mask is to be compacted" {
    mends compact --mend=compact natively 500 sparse
}

@test "far jumps are to be prefetched, reordered or put on huge pages" {
    mends prefetch --mend=prefetch natively 50 gather --pattern clustered --size 1M --footprint 32M
    mends reorder --mend=reorder natively 50 gather --size 1M --footprint 32M

    # The size of a large process's pages is looked up only after a while.
    for passes in 60 240 960; do
        natively "$passes" gather --size 1M --footprint 256M --pages small
        [[ $(json '.rows[0].advice' gathers) == reorder ]] || break
    done
    equal "$(json '.rows[0].advice' gathers)" huge-pages
}

@test "uneven rows are to be rebalanced" {
    mends rebalance --mend=rebalance natively 100 spmv --threads 8 --imbalance 20 --size 4K \
        --row-entries 1K --footprint 32K
}

@test "the model gives the same advice, even where a gather has none of its misses" {
    mends huge-pages --pages=huge modelled gather --size 64K --footprint 24M
    mends prefetch --mend=prefetch modelled gather --size 256K --footprint 8M --pattern clustered
    mends reorder --mend=reorder modelled gather --size 128K --footprint 4M
    modelled gather --size 64K --footprint 4K --pattern uniform
    equal "$(json '.rows[0] | [.advice, .vectors]' gathers)" '["broadcast",32768]'
    contains "$(micprof gathers)" "Next:  Load the one element"
}

@test "sorted indices that still miss are to be prefetched, and a masked load keeps its mask" {
    modelled gather --size 16K --footprint 8M --mend reorder
    equal "$(json '.rows[0].advice' gathers)" prefetch
    contains "$(json '.rows[0].reason' gathers)" "short steps, but to new lines"
    modelled sparse --pattern contiguous --used 50 --size 64K
    contains "$(json '.rows[0].reason' gathers)" "keep the mask"
}

@test "the model gives the pattern and the lines under a mask" {
    # Each of four lanes is active with a chance of a half.
    for case in "uniform 15/16" "contiguous 15/16" "strided 2" "clustered 2-2*81/256" "random 2"; do
        modelled sparse --pattern "${case% *}" --used 50 --size 16K
        has_lanes "${case% *}" "${case#* }"
    done
}

@test "a plain recording is enough for a stride, and otherwise asks for --indices" {
    micprof record -q -e cpu-clock -- micprof-kernel particles --size 64K --repeat 1000 >/dev/null
    equal "$(json '.rows[0] | [.advice, .stride, .pattern_from]' gathers)" '["soa",64,"binary"]'
    contains "$(micprof report)" "For particles_loop.c:"
    line=$(json '.rows[0].loop_line' gathers)
    contains "$(sed -n "${line}p" "$ROOT/kernels/loops/particles_loop.c")" "k += VEC_LANES"
    micprof record -q -e cpu-clock -- micprof-kernel gather --footprint 1M --repeat 100 >/dev/null
    equal "$(json '.rows[0].next_step' gathers)" "Record again with --indices."
}

@test "a native run gives the pattern and the lines" {
    natively 100 gather --pattern strided --stride 3 --footprint 48K
    has_lanes strided 2
    natively 100 gather --footprint 1M
    has_lanes random 4
    natively 100 sparse --pattern contiguous --used 80
    has_lanes contiguous 1
}
