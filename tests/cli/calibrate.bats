#!/usr/bin/env bats
# `micprof calibrate` on the scripted card and on the model, and what later commands make of it.
# shellcheck disable=SC2016,SC2154 # jq has variables of its own, and bats sets $output and $stderr
load calibrate
load remote

# One healthy card, whose samples land 2 instructions after a load or gather.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export XDG_DATA_HOME=$PWD/data
    local name spots=()
    for name in load gather prefetch; do spots+=("at $(address_of loop_lone_$name "$LOOPS") 1"); done
    scenario "cores 3" "rate $FILLS 1e7" "lasts 0.05" "${spots[@]}"
    on_card record -q -o loops.data -- "$LOOPS" 2>/dev/null
    calibrate_card "$(lone_loop load "$(in_loop load '^mov.* [(]%r..[)], ' 2)")" \
        "$(lone_loop gather "$(in_loop gather jknzd 1)")" \
        "$(lone_loop prefetch "$(in_loop prefetch vprefetch 30)")"
}

healthy() {
    cp -r "$BATS_FILE_TMPDIR"/{data,calibrate.json,loops.data} .
}

@test "a healthy card's counts are right, and its times, steps and skids are read" {
    healthy
    equal "$(found '[.rows[] | select(.kind == "count") | .verdict] | [length > 50, unique]')" \
        '[true,["right"]]'
    equal "$(found '.rows[] | select(.kind == "time" and .name == "read" and .level == "memory")
        | [.ns, .spread_ns]')" '[300,40]'
    equal "$(found '[.rows[] | select(.kind == "step") | [.below_bytes, .verdict]]')" \
        '[[32768,"right"],[524288,"right"]]'
    contains "$(found .findings)" "instruction-cache miss adds 21 ns if L2 has the line, and 300 from"
    equal "$(found '[.rows[] | select(.kind == "skid") | .verdict] | join("; ")')" \
        "2 instructions after their cause; 2 instructions after their cause; too far off to follow"
}

@test "a counter that counts double is caught, and its events get no cost" {
    calibrate_card "counter 0 gain 2"
    equal "$(found '[.rows[] | select(.expected > 0) | [.counter, (.ratio * 100 | round), .verdict]]
        | unique')" '[[0,200,"counts double"],[1,100,"right"]]'
    contains "$(found .warnings)" "Counter 0 counts double, whatever the event"
    lacks "$(found .warnings)" "Counter 1"
    record_program
    holds '.miss_cost_high_ns == null and any(.warnings[]; test("FILL counts double on counter 0"))' report
    on_card stat -e LLC-load-misses,r10f6 --runs --format json -o stat.json -- "$CARD_PROGRAM"
    equal "$(jq '[.warnings[] | select(test("counts double"))] | length' stat.json)" 2
    contains "$(on_card sweep --param n=1 -e r10f6 -- "$CARD_PROGRAM" '{n}')" "r10f6 counts double"
}

@test "a fault of counter 1, an event that counts prefetches and a stall at the reader show up" {
    cp "$BATS_FILE_TMPDIR/loops.data" .
    calibrate_card "counter 1 gain 2" "$(loop "lone-prefetch:$MEMORY" 0x11:16 0x1c:16 0x38:16 0x3:16)" \
        "$(lone_loop load "$(in_loop load '^mov.* [(]%r..[)], ' 17)")" \
        "$(lone_loop gather "$(in_loop gather vpaddd 0)" "$(in_loop gather jknzd -2)")"
    contains "$(found .warnings)" "Counter 1 counts double"
    equal "$(found '[.rows[] | select(.verdict // "" | test("prefetches")) | "\(.name) \(.verdict)"][]')" \
        "L2_DATA_READ_MISS_MEM_FILL leaves out software prefetches into L1
DATA_READ_MISS counts software prefetches into L1"
    equal "$(found '.rows[] | select(.kind == "skid") | .verdict')" "on the first reader of the loaded value
1 instruction after their cause, or on the first reader of the loaded value
too few samples"
    record_program
    holds '.miss_cost_high_ns > 0 and any(.warnings[]; test("leaves out software prefetches"))' report
}

@test "report gives the cost as a range, and never more than the time" {
    healthy
    record_program
    equal "$(json '[.total, .miss_cost_low_ns, .miss_cost_high_ns]' report)" '[100000,3000000,30000000]'
    contains "$(micprof report --by thread)" "costs 3.00 ms to 30.0 ms of the threads' 400 ms"
    equal "$(json .miss_cost_high_ns report --tid 5000)" 15000000
    record_program "rate $FILLS 5e6"
    holds '.miss_cost_low_ns == 6e7 and (.miss_cost_high_ns / 4e8 | . > 0.99 and . <= 1)' report
    holds '.miss_cost_high_ns <= 1e8' report --time 0.1,0.15
}

@test "stat prices each kind of miss, and sums none twice" {
    healthy
    same_card "lasts 1" "rate $FILLS 1e5" "rate 0x10f7 1e5" "rate 0x10cb 1e5" \
        "rate $L1_MISSES 1e6"
    on_card stat --runs --format json -o stat.json \
        -e L2_DATA_READ_MISS_MEM_FILL,L2_DATA_WRITE_MISS_MEM_FILL,L2_READ_MISS,DATA_READ_MISS -- "$CARD_PROGRAM"
    equal "$(jq -c '[.miss_cost_low_ns, .miss_cost_high_ns]' stat.json)" '[16000000,90000000]'
    contains "$(jq -c .findings stat.json)" "DATA_READ_MISS costs 10.0 ms to 20.0 ms"
}

@test "on a card, generic names and raw codes are priced too, unless they have a threshold" {
    healthy
    same_card "lasts 1" "rate $FILLS 1e5" "rate $L1_MISSES 1e6"
    on_card stat --runs --format json -o stat.json -e r10f6,L1-dcache-load-misses,r20010f1 -- "$CARD_PROGRAM"
    equal "$(jq -c '[.miss_cost_high_ns, (.findings | map(select(test("costs"))) | length)]' stat.json)" \
        '[50000000,2]'
}

# The file's name is the card's id, so this holds the recipe for ids as well as the format.
@test "a profile that version 1 stored still prices misses, and a newer one is named as such" {
    mkdir -p data/micprof
    cp -r "$ROOT/tests/calibrations/version-1" data/micprof/calibration
    record_program
    equal "$(json '[.miss_cost_low_ns, .miss_cost_high_ns, .skid, .skid_is_calibrated]' report)" \
        '[3000000,30000000,"2 instructions after their cause",true]'
    sed -i '1s/calibration 1/calibration 2/' data/micprof/calibration/*
    holds '.miss_cost_high_ns == null
        and any(.warnings[]; test("from a newer micprof: its format is version 2"))' report
}

@test "blame takes the calibrated skid, unless --skid says otherwise" {
    healthy
    record_program
    local skid='[.skid, .skid_is_calibrated, .skid_is_fitted]'
    equal "$(json "$skid" report)" '["2 instructions after their cause",true,false]'
    equal "$(json "$skid" report --skid 3)" '["3 instructions after their cause",false,false]'
    equal "$(json "$skid | .[1:]" report --skid fit)" '[false,true]'
    same_card "rate $L1_MISSES 1e8" "lasts 0.1"
    on_card record -q -e DATA_READ_MISS -- "$CARD_PROGRAM"
    equal "$(json "$skid | .[1:]" report)" '[false,true]'
}

@test "another machine of the same name gets nothing from the profile" {
    healthy
    record_program
    mv micprof.data own.data
    local other
    for other in "file /etc/machine-id 0123456789abcdef" "file /etc/machine-id ''" "cores 4"; do
        record_program "$other"
        holds '.miss_cost_high_ns == null and (.skid_is_calibrated | not)' report
    done
    holds '.miss_cost_high_ns == null' report own.data micprof.data
    holds '.miss_cost_high_ns > 0' report own.data
}

@test "a damaged profile is named, and gives no figure" {
    healthy
    record_program
    sed -i 's/^read.memory=300/read.memory=900/' data/micprof/calibration/*
    holds '.miss_cost_high_ns == null and .skid_is_fitted' report
    contains "$(micprof report 2>&1)" "$(found '.profile | split("/") | last') is damaged"
}

@test "loops that fail leave the stored profile as it was" {
    healthy
    same_card "given --rounds" "prints 'no memory'" "exits 1"
    refuses 1 "the loops ended with status 1 [no memory]" on_card calibrate
    diff -r data "$BATS_FILE_TMPDIR/data"
}

@test "the real loops give their known answers on the model, which stores nothing" {
    micprof calibrate --on model:cores=2 --format json >calibrate.json
    equal "$(found '[.source, .profile, (.rows | length > 40), ([.rows[] | [.kind, .verdict]] | unique)]')" \
        '["model",null,true,[["count","right"]]]'
    [[ ! -e data ]]
}

# Makes ./bin/micprof, whose loops do nothing, and take 1 ns.
fake_loops() {
    cp -r "$MICPROF_BUILD"/{bin,lib} .
    printf '#!/bin/sh\n%s\n' 'for word; do echo "$word 1000"; done' >lib/micprof/calibrate-x86_64
}

@test "with no PMU it stores the times, says what it could not check, and prices no time" {
    fake_loops
    run -0 bin/micprof calibrate --agent "$AGENTS/NO_PMU"
    contains "$output" "no PMU, so no count was checked and no skid measured"
    grep -qx 'read.memory=1;0.05;' data/micprof/calibration/*
    micprof record -q --agent "$AGENTS/NO_PMU" -- micprof-kernel stream --repeat 5
    holds '.miss_cost_high_ns == null' report
    XDG_DATA_HOME=$PWD/micprof.data run -1 bin/micprof calibrate --agent "$AGENTS/NO_PMU"
    contains "$output" "cannot make $PWD/micprof.data/micprof/calibration"
    contains "$output" "A read that waits for memory costs 1 ns"
}

@test "a remote machine gets the loops, and its times come back past a talkative login" {
    fake_loops
    make_account "$PWD/far"
    bin/micprof calibrate "${on[@]}" --agent "$AGENTS/NO_PMU" --format json >calibrate.json
    equal "$(found '[.rows[] | select(.kind == "time") | .ns] | [length > 20, unique]')" '[true,[1]]'
    equal "$(ls far/tmp)" ""
}

@test "another processor's events are checked one by one, past those that it lacks" {
    fake_loops
    make_hybrid
    bin/micprof calibrate --agent "$AGENTS/HYBRID" --format json >calibrate.json
    equal "$(found '[.rows[] | select(.name | IN("instructions", "L1-dcache-loads")) | .verdict]')" \
        '["counts nothing","not counted"]'
}

@test "every loop can be timed here, and one without its instructions is left out" {
    needs_cpu_feature avx2
    local loops=$MICPROF_BUILD/lib/micprof/calibrate-x86_64 cpus
    read -ra cpus < <(python3 -c 'import os; print(*os.sched_getaffinity(0))')
    run -0 "$loops" {read,update,write}{,-remote}:16384 {stream,code,vector}:16384 gather:16384:8 \
        lone-{load,gather,prefetch,prefetch-l2}:16384 --cpu "${cpus[0]}" --other-cpu "${cpus[1]}"
    equal "$(grep -cE '^[a-z2-]+:16384(:8)? [1-9][0-9]*$' <<<"$output")" 14
    run -0 qemu-x86_64 -cpu "$LIKE_KNC" "$loops" gather:4096 code:4096
    equal "${output% *}" code:4096
    run -2 "$loops" write:5000
    contains "$output" "'write:5000' has a size that its loop does not take"
}
