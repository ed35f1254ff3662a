#!/usr/bin/env bats
# Reading a capture while it is being recorded.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load growing
load pictures

begin() {
    make_app
    mkfifo input
    micprof record -q -e page-faults -c 1 -- ./app <input &>/dev/null 3>&- &
    recorder=$!
    exec 7>input
    eventually holds '.rows[0] | .function == "first" and .line == 3 and .samples == 500' report
}

@test "every reading command takes it, with symbols, and says that it is still being recorded" {
    begin
    for command in report heatmap annotate 'gathers micprof.data' 'report --format callgrind' 'report --format html'; do
        # shellcheck disable=SC2086
        run -0 micprof $command
        contains "$output" 'The capture is incomplete: it is still being recorded'
    done
    holds '.growing and (.complete | not)' report
    refuses 2 'which so far has samples for' micprof report --time 100,
    cp micprof.data early.data
    holds '(.growing or .complete) | not' report early.data

    echo go >&7
    eventually holds '.growing and .rows[0].function == "second" and .rows[0].samples == 2000' report
    contains "$(micprof diff early.data micprof.data)" 'still being recorded'
    contains "$(micprof report early.data micprof.data)" 'In micprof.data: The capture is incomplete: it is still'
    exec 7>&-
    wait "$recorder" || equal $? 7
    holds '.complete and (.growing | not)' report
}

@test "one whose recorder was killed is not said to be growing" {
    begin
    kill -KILL "$recorder"
    wait "$recorder" || equal $? 137
    run -0 micprof report
    contains "$output" 'The capture is incomplete: the recording ended early'
    holds '(.growing or .complete) | not' report
}

@test "the live view's sums, built piece by piece from cuts anywhere, are those of a report" {
    card_run | make_capture card.data
    micprof record -q -e page-faults -c 1 -o own.data -- sh -c 'faults 3 500 100; sleep 0.2; faults 2 700 0' >/dev/null
    figures='map([.address, .function, .line, .raw, .attributed])'
    for capture in card.data own.data; do
        follow_capture $capture 97 >glance 2>/dev/null
        equal "$(jq -sc ".[0].rows[:4] | $figures" glance)" "$(json ".rows[:4] | $figures" report $capture)"
        equal "$(jq -sc '.[1] | [.samples, .rows]' glance)" "$(json '[.samples, .rows]' heatmap $capture)"
    done
}
