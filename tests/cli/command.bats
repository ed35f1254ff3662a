#!/usr/bin/env bats
# The command runs as it would without micprof.
# shellcheck disable=SC2016 # the inner shells expand their own variables

load common

@test "its exit status, or the signal that ended it, is record's" {
    run -0 micprof record -- true
    run -42 micprof record -- sh -c 'exit 42'
    run -139 micprof record -- sh -c 'ulimit -c 0; kill -SEGV $$'
    holds '.complete' report
}

@test "its arguments, streams, descriptors and environment are untouched" {
    micprof record -- printf '[%s]' '' 'a b' $'\xff\n' -- --help >seen 2>/dev/null
    printf '[%s]' '' 'a b' $'\xff\n' -- --help | cmp - seen
    equal "$(echo input | micprof record -q -e cpu-clock -- cat)" input
    equal "$(micprof record -q -e cpu-clock -- ls /proc/self/fd)" "$(ls /proc/self/fd)"
    equal "$(env -i A=1 "$MICPROF_BUILD/bin/micprof" record -q -e cpu-clock -- env)" A=1
}

@test "its signals, limits, affinity and priority are untouched" {
    show=(sh -c 'exec cat /proc/self/status /proc/self/limits')
    wanted='^(Sig(Blk|Ign)|Cpus_allowed|Max)'
    odd=(taskset -c 0 prlimit --nofile=100: --memlock=4096: env --ignore-signal=HUP --block-signal=USR2)
    equal "$("${odd[@]}" micprof record -q -- "${show[@]}" | grep -E "$wanted")" \
        "$("${odd[@]}" "${show[@]}" | grep -E "$wanted")"
    equal "$(micprof record -q -- nice)" "$(nice)"
    run -7 env --ignore-signal=CHLD micprof record -- sh -c 'exit 7'
}

@test "a script with no #! line runs, and so does a command with no --" {
    echo 'echo "ran $1"' >script
    chmod +x script
    equal "$(micprof record -q ./script -e)" "ran -e"
}

@test "a signal sent to micprof reaches the command, once" {
    micprof record -q -- bash -c 'trap "echo got >>signals" USR1; trap "exit 9" TERM
        touch ready; while :; do sleep 0.02; done' 3>&- &
    recorder=$!
    eventually test -e ready
    kill -USR1 "$recorder"
    eventually test -e signals
    kill -TERM "$recorder"
    wait "$recorder" || status=$?
    equal "$status" 9
    equal "$(cat signals)" got
    holds '.complete' report
}

@test "an attached process lives on when the recording stops" {
    sleep 30 3>&- &
    sleeper=$!
    micprof record -p "$sleeper" 2>log 3>&- &
    recorder=$!
    eventually grep -q sampling log
    kill -INT "$recorder"
    wait "$recorder"
    kill "$sleeper"
    holds '.complete' report
}

@test "when micprof is killed, the capture is readable and nothing is left running" {
    micprof record -q -e page-faults -c 1 -- sh -c 'relay 900; echo $$ $PPID >pids; exec sleep 30' 3>&- &
    recorder=$!
    has_all() { [[ $(touches_by_image) == '{"relay":900}' ]]; }
    eventually has_all
    eventually test -s pids
    kill -KILL "$recorder"
    read -r command agent <pids
    eventually has_ended "$command"
    eventually has_ended "$agent"
    holds '.complete == false' report
    contains "$(micprof report)" incomplete
}

@test "closed streams stay closed, and no message lands in the capture" {
    list=(sh -c 'for fd in 0 1 2; do [ -e /proc/$$/fd/$fd ] && open=$open$fd; done; echo "[$open]" >seen')
    sees() { equal "$(cat seen)" "$1" && holds '.complete' report; }
    micprof record -- "${list[@]}" </dev/null 2>&-
    sees '[01]'
    micprof record -- "${list[@]}" </dev/null >&-
    sees '[02]'
    micprof record -- "${list[@]}" <&- >&- 2>&-
    sees '[]'
}
