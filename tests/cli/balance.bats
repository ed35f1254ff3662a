#!/usr/bin/env bats
# Which threads, and which of their work, the balance compares.

load common

record_crew() {
    micprof record -q -e page-faults -c 101 -- crew "$@"
}

# near KEY VALUE [ARGUMENT...]: within 5% in the report.
near() {
    holds ".$1 / $2 | . > 0.95 and . < 1.05" report "${@:3}"
}

# A card's capture of 1,000 ticks. Each argument is "TID SAMPLES BORN ENDED".
lives() {
    local life tid samples born ended address
    address=$(address_of single "$BINARIES/knc")
    {
        printf '%s\n' "event L2_DATA_READ_MISS_MEM_FILL 1000" "image $BINARIES/knc"
        for life; do
            read -r tid samples born ended <<<"$life"
            echo "samples 0 $tid 1 $address $samples $born $(((ended - born) / (samples ? samples : 1)))"
            echo "life $tid $born $ended"
        done
    } | make_capture micprof.data
}

@test "threads with no samples count as idle, and are drawn but not listed" {
    record_crew 0 1 20000 20000 0 0 0 0 0 0
    near imbalance 4
    holds '.imbalanced and .idle_threads == 6' report
    contains "$(micprof report)" "6 of them had next to no page faults"
    holds '.rows | length == 2' report --by thread
    for map in time site; do
        holds '[.rows[].tid] | unique | length == 8' heatmap --by "$map"
    done
}

@test "one busy thread of eight is found, be it the main one or not" {
    record_crew 0 1 20000 0 0 0 0 0 0 0
    near imbalance 8
    record_crew 0 1 0 20000 0 0 0 0 0 0 0
    near imbalance 8
}

@test "two sleeping helpers, or a main thread that only leads, are no imbalance" {
    record_crew 0 1 20000 20000 0 0
    holds '.imbalanced == false and .idle_threads == 0' report
    contains "$(micprof report)" "2 more, idle throughout, are taken for helpers"
    record_crew 0 1 0 20000 20000 0
    near imbalance 1
    record_crew 0 1 20000 0 0
    holds '.imbalance == null' report
}

@test "a main thread that leads may do a little in the workers' functions" {
    record_crew 0 1 1000 20000 20000 20000
    near imbalance 1
    record_crew 0 1 5000 20000 20000 20000
    near imbalance 1.23
}

@test "short-lived threads are no imbalance" {
    record_crew 0 50 2000 0 0 0 0
    holds '.imbalanced == false' report
    record_crew 0 50 2000 1000 1000
    holds '.imbalanced == false' report
    record_crew 0 20 0 3000 3000
    contains "$(micprof report)" "few of them lived at the same time"
}

@test "threads that end early with their work done are an imbalance" {
    lives "1001 1000 1 1001" "1002 100 1 101" "1003 100 1 101"
    near imbalance 2.5
}

@test "a filter makes no thread idle" {
    record_crew 0 1 20000 20000 20000 20000 20000 20000
    holds '.imbalanced == false and .idle_threads == 0' report --tid "$(json '.rows[:2] | map(.tid) | join(",")' report --by thread)"
    lives "1001 1000 1 1001" "1002 1000 1 1001" "1003 0 1 600" "1004 0 1 600" "1005 0 1 600"
    near imbalance 2.5
    near imbalance 1 --time 0.07,
    holds '.imbalance == null' report -C 1
    contains "$(micprof report -C 1)" "CPUs that are left out"
}

@test "a few samples are no imbalance" {
    lives "1000 12 1 1001" 100{1..7}" 0 1 1001"
    holds '.imbalanced == false' report
    contains "$(micprof report)" "too few samples to compare"
}

@test "serial set-up is left out of the balance, and measured" {
    record_crew 20000 1 20000 20000 20000
    near imbalance 1
    near serial_share 0.25
    contains "$(micprof report)" "The serial part, left out, is 2"
}

@test "a main thread that is busiest in a shared loop is still found" {
    record_crew 20000 1 40000 10000 10000
    near imbalance 2
    contains "$(micprof report)" "imbalanced: thread $(json '.rows[0].pid' report --by thread) has"
}
