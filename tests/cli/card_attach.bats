#!/usr/bin/env bats
# Sampling what already runs on the scripted card.

load common
load ../card_kernel/card

# Process 700 grows to 245 threads, as an OpenMP team and its monitor do. 800 is someone else's.
crowded_card() {
    scenario "$@" "process 700 500 $CARD_PROGRAM" "threads 200" "threads 45 0.3" "migrates 0.1" \
        "rate $FILLS 1e7" "rate $CODE_MISSES 1e4" "rate $PREFETCH_FILLS 1e7" "lasts 1" \
        "process 800 501 $BINARIES/knc" "threads 4" "rate $FILLS 1e7"
}

only_700_is_sampled() {
    equal "$(json '[.rows[] | select(.samples > 0) | [.tid, .samples]] | sort' report --by thread)" \
        "$(truth "[.threads[] | select(.pid == 700) | [.tid, .samples[\"$FILLS\"]]] | sort")"
    holds '.complete and .lost == 0 and (.rows | all(.function == "_start"))' report
    is_true '.most_descriptors <= 1024 and .left_running == 0'
}

@test "root samples whole CPUs, and keeps the process's samples" {
    crowded_card "uid 0"
    on_card record -q -p 700
    only_700_is_sampled
    is_true "[.threads[] | select(.pid == 800) | .samples[\"$FILLS\"]] | min > 0"
    contains "$(micprof report)" "other processes included"
}

@test "the owner gives each thread its counters, and tells of the late ones" {
    crowded_card
    on_card record -q -p 700
    only_700_is_sampled
    samples_agree cpu "$FILLS"
    contains "$(micprof report)" "began late for 45 new threads"
}

@test "events that take turns still leave locked memory for every thread" {
    crowded_card
    on_card record -q -p 700 -e L2_DATA_READ_MISS_MEM_FILL,HWP_L2MISS
    only_700_is_sampled
    total_is_near "$PREFETCH_FILLS" -e HWP_L2MISS
}

@test "threads that come and go give back their descriptors and rings" {
    scenario "process 700 500 $CARD_PROGRAM" "threads 1" "threads 240 0 0.3" "threads 240 0.5 0.8" \
        "threads 240 1 1.3" "rate $FILLS 1e7" "rate $CODE_MISSES 1e4" "lasts 1.5"
    on_card record -q -p 700
    only_700_is_sampled
    is_true '.most_descriptors < 600'
}

@test "new threads are followed when the ids have wrapped, and pass the process's own" {
    scenario "last-pid 690" "process 700 500 $CARD_PROGRAM" "threads 1" "threads 20 0.2" "threads 20 0.4" \
        "rate $FILLS 1e7" "rate $CODE_MISSES 1e4" "lasts 0.6"
    on_card record -q -p 700
    holds '.rows | length == 41' report --by thread
    only_700_is_sampled
}

@test "threads beyond the limits are counted as not sampled" {
    scenario "process 700 500 $CARD_PROGRAM" "threads 244" "threads 300 0.1" "lasts 0.5" \
        "rate $FILLS 1e7" "rate $CODE_MISSES 1e4"
    on_card record -q -p 700
    contains "$(micprof report)" \
        "$(truth "[.threads[] | select(.counted[\"$FILLS\"] == 0)] | length") threads could not be sampled at all"
}

@test "with a command to time it, the process runs on untouched" {
    crowded_card "lasts 0.5" "asleep"
    on_card record -q -p 700 -- "$CARD_PROGRAM"
    only_700_is_sampled
    is_true '.elapsed_ns < 6e8'
}

@test "another user's process and whole CPUs are refused with their remedy" {
    crowded_card
    refuses 1 "process 800 belongs to another user" on_card record -p 800
    refuses 1 "there is no process 2000" on_card record -p 2000
    refuses 1 "perf_event_paranoid is 1" on_card record -a -- "$CARD_PROGRAM"
}

@test "whole CPUs give every process's samples, and idle siblings' cycles only with the kernel" {
    crowded_card "uid 0" "lasts 0.5" "asleep"
    on_card record -q -a -- "$CARD_PROGRAM"
    samples_agree thread "$FILLS"
    holds '[.rows[].image] | unique | length == 2' report
    scenario "uid 0" "cores 2"
    on_card record -q -a -e CPU_CLK_UNHALTED:uk -- "$CARD_PROGRAM"
    holds '.rows[0] | .core_value > 1.08e9 and .core_value < 1.12e9 and .raw > 4.3e9' report --by core
}

@test "an offloaded process of 244 threads is followed, for root and for its owner" {
    cat >host_app <<'END'
#!/usr/bin/env bash
printf 'COI_SOURCE_PID=%d\0' $$ >coming && mv coming ours
printf 'COI_SOURCE_PID=1\0' >coming && mv coming theirs
until micprof report --by thread --format json 2>/dev/null | jq -e '.rows | map(select(.samples > 0)) | length == 244'; do
    sleep 0.1
done >/dev/null
END
    chmod +x host_app
    for uid in 0 500; do
        rm -f ours theirs micprof.data
        scenario "uid $uid" "speed 1" "process 600 500 coi_daemon" "asleep" \
            "process 4000 500 $CARD_PROGRAM" "parent 600" "awaits ours" "threads 1" "threads 243 0.05" \
            "rate $FILLS 1e6" "rate $CODE_MISSES 1e4" \
            "process 4500 500 $BINARIES/knc" "parent 600" "awaits theirs" "rate $FILLS 1e6"
        on_card record -q --offload -- ./host_app
        holds '.lost == 0 and ([.rows[].pid] | unique == [4000])' report --by thread
        holds '.rows | all(.function == "_start")' report
        is_true '.most_descriptors <= 1024 and any(.threads[]; .pid == 4500)'
    done
}
