#!/usr/bin/env bats
# The host's threads change no output, and the benchmark's inputs are what they claim to be.
# shellcheck disable=SC2016 # jq has variables of its own

load common

setup_file() {
    PATH=$MICPROF_BUILD/tests/bench/speed:$PATH
    cd "$BATS_FILE_TMPDIR" || return
    perf record -q --no-bpf-event -N -e page-faults:u -c 1 --sample-cpu -o short.perf -- \
        sh -c 'crew 100 2 300 200 100; ls' >/dev/null
    repeat_perf short.perf long.perf 300000
    perf_to_capture long.perf long.data
    perf_to_capture --card long.perf card.data
}

@test "a repeated perf.data has the samples asked for, and its capture has the same ones" {
    cd "$BATS_FILE_TMPDIR"
    contains "$(perf report --stats -i long.perf | tr -s ' ')" "SAMPLE events: 300000"
    for view in insn thread cpu; do
        filter='[.samples, (.rows[] | [.image, .address, .tid, .cpu, .samples])]'
        equal "$(json "$filter" report long.data --by "$view")" \
            "$(json "$filter" report long.perf --by "$view")"
    done
    holds '.samples == 300000 and .skid_is_fitted' report card.data
}

@test "the output is the same for any number of threads" {
    for command in "report card.data --format json" "report long.perf --by insn --format csv" \
        "report card.data --format html" "heatmap long.data --by time --format json"; do
        for threads in 1 2 7; do
            # shellcheck disable=SC2086 # a command with its options
            (cd "$BATS_FILE_TMPDIR" && MICPROF_THREADS=$threads micprof $command) >"$threads"
        done
        [[ -s 1 ]]
        cmp 1 2
        cmp 1 7
    done
}
