#!/usr/bin/env bats
# The views of a 244-thread card, from captures that are written by hand.

load common

# Thread 1000 + CPU runs on each CPU. A core's threads get 10 samples for each step of its number.
ramp() {
    local cpu core address
    address=$(json '.rows[0].address' gathers "$BINARIES/knc")
    echo "event $1 1000"
    echo "image $BINARIES/knc"
    for ((cpu = 0; cpu < 244; cpu++)); do
        core=$((cpu ? (cpu - 1) / 4 : 60))
        echo "samples 0 $((1000 + cpu)) $cpu $((address + 7)) $((10 * core)) 0 10"
    done
    printf '%s\n' "${@:2}" | grep . || true
}

@test "every CPU and core has its row, and CPU 0 shares the last core" {
    ramp L2_DATA_READ_MISS_MEM_FILL | make_capture micprof.data
    holds '.rows | length == 244 and .[0].core == 60 and .[1].core == 0 and .[1].samples == 0' report --by cpu
    holds '.rows | length == 61 and .[60].cpus == "0,241,242,243" and .[60].raw == 2400000' report --by core
    equal "$(micprof report --by thread | grep -c ' app ')" 240
}

@test "cycles are not summed over a core's threads" {
    ramp CPU_CLK_UNHALTED | make_capture micprof.data
    holds '.rows[60] | .core_value == 600000 and .raw == 2400000' report --by core
    run micprof report --by core
    contains "$output" " 600,000"
    lacks "$output" "2,400,000"
    contains "$output" "18,300,000, each core taken once"
}

@test "the chip fits 80 columns, with a scale and no colour" {
    ramp L2_DATA_READ_MISS_MEM_FILL | make_capture micprof.data
    run -0 micprof heatmap
    equal "$(grep -c '^thread [0-3] \.000001111112222223333334444445555556666667777778888889999999$' <<<"$output")" 4
    contains "$output" "600,000"
    lacks "$output" $'\e'
    holds '.rows | length == 244 and (map(.value) | add) == 73200000' heatmap
}

@test "the time and site maps have a row for each thread, and lose nothing" {
    ramp L2_DATA_READ_MISS_MEM_FILL | make_capture micprof.data
    for map in time site; do
        micprof heatmap --by "$map" | grep -E '^ +1[0-9]{3} ' >rows
        equal "$(wc -l <rows)" 244
        (($(wc -L <rows) <= 80))
        holds '(.rows | map(.value) | add) == .total' heatmap --by "$map"
    done
    holds '[.rows[] | select(.tid == 1005 and .value > 0) | .time] == [0]' heatmap --by time
}

@test "throttling is reported against the counter's total" {
    ramp L2_DATA_READ_MISS_MEM_FILL "throttle 0" "total 0 1 900000000" | make_capture micprof.data
    contains "$(micprof report)" "throttled the sampling 1 time, so the figures are too low: the samples stand for 73,200,000 of the counter's 973,200,000"
}

@test "a timer that cannot keep its period is found out by its counter" {
    printf '%s\n' "event cpu-clock 10000" "image $BINARIES/knc" \
        "samples 0 1000 1 $(address_of single "$BINARIES/knc") 5000 0 1" "total 0 1 100000000" | make_capture micprof.data
    contains "$(micprof report)" "only 50.0 ms of the counter's 100 ms. The timer probably cannot fire every 10.0 us"
}

@test "samples by frequency that far outweigh their counter are found out" {
    counted() {
        printf '%s\n' "event page-faults 1000" varying "image $BINARIES/knc" \
            "samples 0 1000 1 $(address_of single "$BINARIES/knc") 500 0 1" "total 0 1 $1" | make_capture micprof.data
    }
    counted 9000
    contains "$(micprof report)" "stand for 500,000, but the counter saw only 9,000"
    counted 450000
    holds '.warnings == []' report
}

@test "the time axis keeps clear of the totals, whatever the length of the run" {
    for ticks in $(seq 5000 200 10000); do
        printf '%s\n' "event L2_DATA_READ_MISS_MEM_FILL 1000" "image $BINARIES/knc" \
            "samples 0 1000 1 $(address_of single "$BINARIES/knc") 2 0 $ticks" | make_capture micprof.data
        micprof heatmap --by time | grep -A 1 seconds >axis
        grep -q ' thread total$' axis
        equal "$(awk '{ print length }' axis | uniq | wc -l)" 1
    done
}

@test "the rest of the sites does not set the scale" {
    {
        echo "event page-faults 1"
        echo "image $MICPROF_BUILD/bin/micprof-kernel"
        json '.rows[].address' gathers "$MICPROF_BUILD/bin/micprof-kernel" | sed 's/.*/samples 0 1000 1 & 100 0 1/'
    } | make_capture micprof.data
    holds '.rows[-1].value > .rows[0].value' heatmap --by site
    contains "$(micprof heatmap --by site)" "] $(json '.rows[0].value' heatmap --by site), in tenths"
}

@test "nothing, and next to nothing, are put in words" {
    printf '%s\n' "event cpu-clock 1000000" "total 0 1 0" | make_capture micprof.data
    equal "$(micprof report | head -n 2)" $'./app.mic: started on card\ncpu-clock (timer): no samples, none lost'
    printf '%s\n' "event page-faults 1" "image $BINARIES/knc" \
        "samples 0 1000 1 $(address_of single "$BINARIES/knc") 5000 0 1" \
        "samples 0 1000 1 $(address_of unrolled "$BINARIES/knc") 1 0 1" | make_capture micprof.data
    contains "$(micprof report --by function --top 1)" "Under 0.1% in 1 more row"
}

@test "thread 0 is named as the idle task" {
    printf '%s\n' "event cpu-clock 1000000" "image $BINARIES/knc" \
        "samples 0 0 1 $(address_of single "$BINARIES/knc") 50 0 10" | make_capture micprof.data
    holds '.rows[0].name == "[idle]"' report --by thread
    contains "$(micprof heatmap --by time)" "[idle] "
}
