#!/usr/bin/env bats
# The host's threads change no output, and the benchmark's inputs are what they claim to be.
# shellcheck disable=SC2016 # jq has variables of its own

load common

setup_file() {
    PATH=$MICPROF_BUILD/tests/bench/speed:$PATH
    cd "$BATS_FILE_TMPDIR" || return
    perf record -q --no-bpf-event -N -e page-faults:u -c 1 --sample-cpu -o short.perf -- \
        crew 100 2 300 200 100 >/dev/null
    repeat_perf short.perf long.perf 1200000
    perf_to_capture long.perf long.data
    perf_to_capture --card long.perf card.data
    perf record -q --no-bpf-event -N -e cpu-clock:u -F 5000 --sample-cpu -o gcc.perf -- \
        gcc -O2 -D_GNU_SOURCE -I"$ROOT" -S "$ROOT/kernels/matrix_market.c"
    perf_to_capture gcc.perf time.data
    perf_to_capture --card gcc.perf misses.data
}

@test "a repeated perf.data has the samples asked for, and its capture has the same ones" {
    cd "$BATS_FILE_TMPDIR"
    contains "$(perf report --stats -i long.perf | tr -s ' ')" "SAMPLE events: 1200000"
    for view in insn thread; do
        filter='[.samples, (.rows[] | [.image, .address, .tid, .samples])]'
        equal "$(json "$filter" report long.data --by "$view")" \
            "$(json "$filter" report long.perf --by "$view")"
    done
}

@test "the output is the same for any number of threads" {
    for threads in 1 7; do
        export MICPROF_THREADS=$threads
        micprof report "$BATS_FILE_TMPDIR/card.data" --format json >"fitted.$threads"
        micprof report "$BATS_FILE_TMPDIR/long.perf" --by insn --format csv >"imported.$threads"
        micprof heatmap "$BATS_FILE_TMPDIR/long.data" --by time --format json >"binned.$threads"
    done
    equal "$(jq '.samples == 1200000 and .skid_is_fitted' fitted.1)" true
    for result in fitted imported binned; do
        cmp "$result".{1,7}
    done
}

@test "so is every command's, on a program of many functions and images" {
    cp "$BATS_FILE_TMPDIR"/{time,misses}.data .
    holds '(.rows | length > 50) and (.rows | map(.image) | unique | length > 2)' report time.data --by function
    for threads in 1 7; do
        for command in "report misses.data --format "{json,html} "report time.data --format callgrind" \
            {annotate,gathers,"heatmap --by site","diff time.data"}" time.data --format json"; do
            # shellcheck disable=SC2086 # it is several words
            MICPROF_THREADS=$threads micprof $command
        done >"all.$threads"
    done
    cmp all.{1,7}
}

@test "annotate of one function, which blames only its neighbours, gives the figures of report" {
    figures='[.rows[] | select(.attributed + .raw > 0) | [.image, .function, .address, .attributed, .raw, .high]]'
    json "$figures" report "$BATS_FILE_TMPDIR/time.data" --by insn >all
    mapfile -t names < <(jq -r 'map(select(.[1] and .[4] > 0)) | group_by(.[1]) | sort_by(-length)[:15][][0][1]' all)
    equal "${#names[@]}" 15
    for name in "${names[@]}"; do
        own='map(select(.[1] == $name and .[2])) | sort'
        equal "$(json "$figures" annotate "$BATS_FILE_TMPDIR/time.data" "$name" | jq -c --arg name "$name" "$own")" \
            "$(jq -c --arg name "$name" "$own" all)"
    done
}
