#!/usr/bin/env bats
# The card's gather workload, through its x86-64 twin.
# shellcheck disable=SC2154 # bats sets $output and $stderr
load common

GATHER=$MICPROF_BUILD/lib/micprof/gather-x86_64

all_pinned() {
    awk '/^Cpus_allowed_list/ { print $2 }' /proc/"$1"/task/*/status >lists
    [[ $(grep -cx '[0-9]*' lists) == "$2" ]]
}

# placement THREADS [OPTION...]: the CPUs of a running workload's threads.
placement() {
    "$GATHER" --footprint 64K --seconds 60 "${@:2}" >/dev/null &
    eventually all_pinned $! "$1" && sort -n lists | xargs
    kill $!
}

@test "the card's file has one gather site of ICC's shape, on its line" {
    local line
    line=$(grep -n KNC_GATHER "$ROOT/kernels/card/pass_k1om.c" | cut -d: -f1)
    equal "$(json '.rows | map([.isa, .kind, .instructions, .function, (.file | split("/") | last), .line])' \
        gathers "$MICPROF_BUILD/lib/micprof/gather-k1om")" \
        "[[\"k1om\",\"gather\",2,\"gather_pass\",\"pass_k1om.c\",$line]]"
}

@test "the workload makes its passes on any number of threads" {
    run -0 "$GATHER" --footprint 1M --passes 3 --threads 1
    [[ $output == "gather: 1 thread, 1024 KiB table, 12288 gathers of 16 in "*" ms, all sums right" ]]
    run -0 "$GATHER" --footprint=100 --passes=2 --threads=244
    contains "$output" "244 threads, 0 KiB table, $((244 * 2 * 1024)) gathers"
}

@test "the workload goes on for its seconds" {
    run -0 "$GATHER" --footprint 64k --seconds 1
    [[ $output =~ in\ ([0-9]+)\ ms ]]
    ((BASH_REMATCH[1] >= 1000))
}

@test "the workload pins a thread to each CPU, or starts from a chosen one" {
    local cpus
    cpus=$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0)))')
    equal "$(placement "$(wc -w <<<"$cpus")")" "$cpus"
    equal "$(placement 1 --threads 1)" "$(cut -d' ' -f2 <<<"$cpus")"
    equal "$(placement 1 --threads 1 --cpu "${cpus%% *}")" "${cpus%% *}"
}

@test "every thread's vectors are aligned, and a wrong sum is found" {
    run -0 "$MICPROF_BUILD/tests/card_gather/strict" --footprint 4K --threads 9 --passes 1
    run -1 "$MICPROF_BUILD/tests/card_gather/strict" --footprint 4K --threads 1 --passes 20
    contains "$output" "wrong result: lane 5 of thread 0"
    lacks "$output" "all sums right"
}

@test "the workload runs without CMOV and SSE" {
    run -0 qemu-x86_64 -cpu "$LIKE_KNC" "$GATHER" --footprint 64K --threads 3 --passes 2
    contains "$output" "all sums right"
}

@test "the workload refuses what it cannot do" {
    local bad
    for bad in 0 8193 9K -1 2x 1KK '' 18446744073709551617; do
        run -2 "$GATHER" --threads "$bad"
        contains "$output" "--threads takes a whole number from 1 to 8192"
    done
    run -2 "$GATHER" --passes
    run -2 "$GATHER" --footprint 9G
    run -2 "$GATHER" --threadsy 2
    contains "$output" "unknown option '--threadsy'"
    run -1 "$GATHER" --cpu 8191
    contains "$output" "CPU 8191 is not one that this process may use"
    run -1 prlimit --as=$((64 << 20)) "$GATHER"
    contains "$output" "no memory for 131072 KiB"
    run -0 "$GATHER" --help
    contains "$output" "--footprint BYTES"
}
