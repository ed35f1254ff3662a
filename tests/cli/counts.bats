#!/usr/bin/env bats
# Samples reach the right thread and the right image, and none goes missing unnoticed.

load common

# The spread of the workers' sample counts.
spread() {
    json '[.rows[] | select(.name == "worker") | .samples] | if length == 244 then max - min else 999 end' \
        report --by thread
}

@test "each of 244 threads gets its exact number of page faults" {
    micprof record -q -e page-faults -c 1 -- faults 244 500 3 >expected
    equal "$(touches_by_thread)" "$(sort expected)"
    holds '.lost == 0 and .complete and .total == .counted' report
    holds '[.rows[] | select(.name == "worker")] | length == 244' report --by thread
}

@test "an ordinary user gets exact counts too" {
    enter_public_folder
    as_user bin/micprof record -q -e page-faults -c 1 -- ./faults 244 200 1 >expected
    equal "$(touches_by_thread)" "$(sort expected)"
}

@test "244 equal threads get equal counts, and no imbalance is claimed" {
    micprof record -q -e page-faults -c 251 -- faults 244 5100 0 >/dev/null
    (($(spread) <= $(nproc)))
    holds '.imbalanced == false' report
}

@test "equal threads get equal counts on a kernel that cannot be told to keep counters apart" {
    micprof record -q --agent "$AGENTS/OLD_KERNEL" -e page-faults -c 251 -- faults 244 5100 0 >/dev/null
    (($(spread) <= $(nproc)))
}

@test "equal threads of a script's child get equal counts" {
    micprof record -q -e page-faults -c 251 -- sh -c 'faults 244 5100 0; true' >/dev/null
    (($(spread) <= $(nproc)))
}

@test "uneven threads are called imbalanced, with the busiest named" {
    micprof record -q -e page-faults -c 7 -- faults 4 1000 2000 >threads
    run micprof report
    contains "$output" "imbalanced: thread $(tail -n 1 threads | cut -d ' ' -f 1) has"
}

@test "an exec between two programs at one address gives each its own samples" {
    cp "$PROGRAMS/relay" one
    cp "$PROGRAMS/relay" two
    for agent in "$MICPROF_BUILD/lib/micprof/agent-x86_64" "$AGENTS/OLD_KERNEL"; do
        micprof record -q --agent "$agent" -e page-faults -c 1 -- ./one 300 ./two 50 ./one 7 ./two 4
        equal "$(touches_by_image)" '{"one":307,"two":54}'
    done
}

@test "libraries that follow each other at one address get their own samples" {
    cp "$PROGRAMS/plugin" one.so
    cp "$PROGRAMS/plugin" two.so
    for agent in "$MICPROF_BUILD/lib/micprof/agent-x86_64" "$AGENTS/OLD_KERNEL"; do
        micprof record -q --agent "$agent" -e page-faults -c 1 -- reload 200 ./one.so 3 ./two.so 5 >addresses
        equal "$(sort -u addresses | wc -l)" 1
        equal "$(touches_by_image)" '{"one.so":600,"two.so":1000}'
    done
}

@test "a file that is replaced during the run keeps its old content for its old samples" {
    cp "$PROGRAMS/relay" app
    micprof record -q -e page-faults -c 1 -- \
        sh -c "./app 300; sleep 0.3; rm app; cp '$PROGRAMS/faults' app; ./app 1 40 0; sleep 0.3" >/dev/null
    equal "$(json '[.rows[] | select(.function == "touch_pages") | .samples] | sort' report --by function)" \
        '[40,300]'
}

# shellcheck disable=SC2016 # the shell of the command expands those
@test "a file that is written to before it has been copied is reported without its code" {
    for manner in "" "--agent=$MICPROF_BUILD/lib/micprof/agent-x86_64"; do # lent, and sent
        cp "$PROGRAMS/relay" app
        micprof record -q ${manner:+"$manner"} -e page-faults -c 1 -- sh -c \
            'host=$(cut -d " " -f 4 /proc/$PPID/stat); kill -STOP $host; ./app 300; sleep 0.5; echo >>app; kill -CONT $host'
        holds '(.rows[0] | .samples > 300 and .address == null) and any(.warnings[]; contains("had changed"))' report
    done
}

@test "attaching finds every thread that was already there" {
    mkfifo go
    faults 20 300 10 wait <go >expected 2>state 3>&- &
    program=$!
    exec 5>go
    eventually grep -q ready state
    micprof record -e page-faults -c 1 -p "$program" 2>log 3>&- 5>&- &
    recorder=$!
    eventually grep -q sampling log
    exec 5>&-
    wait "$program"
    wait "$recorder"
    equal "$(touches_by_thread)" "$(sort expected)"
    holds '.complete' report
}

# bats test_tags=alone
@test "whole CPUs are sampled, and -C keeps to the ones named" {
    needs_root
    micprof record -q -a -e page-faults -c 1 -- relay 700
    equal "$(touches_by_image | jq .relay)" 700
    micprof record -q -C 1 -e page-faults -c 1 -- sh -c 'taskset -c 0 relay 500; taskset -c 1 relay 90'
    equal "$(touches_by_image | jq .relay)" 90
    holds '[.rows[] | select(.samples > 0) | .cpu] == [1]' report --by cpu
}

@test "several events are sampled at once, each at its own period" {
    micprof record -q -e page-faults,cpu-clock -e minor-faults -- relay 40000
    equal "$(touches_by_image)" '{"relay":40000}'
    equal "$(touches_by_image -e minor-faults)" '{"relay":40000}'
    holds '.source == "timer" and .period > 900000' report -e cpu-clock
}

@test "samples by frequency carry their own weights" {
    micprof record -q -e page-faults -F 2000 -- relay 400000
    holds '.period == null and .samples < 40000 and .total > 300000 and .total < 500000' report
}

@test "what a full ring drops is counted exactly at period 1, also at the very end" {
    # shellcheck disable=SC2016 # the inner shell's parent is the agent
    micprof record -q -m 1 -e page-faults -c 1 -- \
        sh -c 'kill -STOP $PPID; relay 5000; (sleep 0.2; kill -CONT $PPID) &'
    holds '.lost > 4000 and .lost + .samples == .counted and .lost_is_estimate == false' report
    for command in report "report --by thread" heatmap; do
        # shellcheck disable=SC2086
        contains "$(micprof $command)" "were lost"
    done
}

@test "kernel, vDSO and generated code get rows of their own" {
    needs_root
    micprof record -q -e cpu-clock:uk -- fileless
    holds '["[jit]", "[kernel]", "[vdso]"] - [.rows[].image] == []' report
}

@test "threads that end before their first sample are missed aloud" {
    micprof record -q -e page-faults -c 251 -- crew 0 300 0 200
    run micprof report
    contains "$output" "of the counter's 60,"
    contains "$output" "threads ended before their first or next sample (there were 301)"
    lacks "$output" "too short"
}

@test "a timer's samples are checked against its counter" {
    micprof record -q -e cpu-clock -- dd if=/dev/zero of=/dev/null bs=1M count=10000
    run micprof report
    contains "$output" "probably time in the kernel, which -e cpu-clock:uk samples too"
    lacks "$output" "too short"
    micprof record -q -e cpu-clock -- awk 'BEGIN { while (i < 5e6) i++ }'
    run micprof report
    contains "$output" "of user CPU time"
    lacks "$output" "counter's"
}

@test "the periods that 244 threads leave unfinished are no shortfall" {
    micprof record -q -e page-faults -c 251 -- faults 244 $((1300 * $(nproc))) 0 >/dev/null
    holds '.total < .counted and .warnings == []' report
}

@test "a program that the kernel will not let be sampled is named" {
    enter_public_folder
    install -m 111 faults sealed
    for start in "" "env" "timeout 60"; do
        # shellcheck disable=SC2086
        as_user bin/micprof record -q -e page-faults -- $start ./sealed 1 500 0
        run micprof report
        contains "$output" "would not let sealed be sampled"
        lacks "$output" "too short"
    done
    as_user bin/micprof record -q -e page-faults -- timeout 60 ./faults 1 500 0
    lacks "$(micprof report)" "would not let"
}

# bats test_tags=alone
@test "whole CPUs that idle are no shortfall" {
    needs_root
    micprof record -q -a -e cpu-clock -- sleep 0.2
    lacks "$(micprof report)" "counter's"
}
