#!/usr/bin/env bats
# Records through ssh in an emulated machine with many CPUs, a real kernel, BusyBox and the card's
# limits. Its timing means nothing, and an emulated CPU can go a long while without a timer
# interrupt, so only page faults and context switches are expected of every CPU.
# shellcheck disable=SC2016,SC2154 # the guest's shell has variables, and bats sets $output
load ../cli/common
load ../cli/doctor
load guest

WORK=(--footprint 1M --passes 200)

setup_file() {
    guest_boot
    in_guest user 'cat >gather && chmod +x gather' <"$MICPROF_BUILD/lib/micprof/gather-x86_64"
}

teardown_file() {
    guest_stop
}

# record_as ACCOUNT ARGUMENT...
record_as() {
    micprof record --on "$1@guest" --rsh "$RSH" "${@:2}"
}

# sampled KEY [OPTION...]: how many CPUs, cores or threads have samples.
sampled() {
    json "[.rows[] | select(.${1/thread/tid} != null and .samples > 0)] | length" report --by "$@"
}

# halt PID: a command that stops all its threads.
halt() {
    echo "kill -STOP $1; while grep -q ') [^T]' /proc/$1/task/*/stat; do sleep 0.1; done"
}

# attach_as ACCOUNT: records the user's workload, which is held still before and after. While every
# emulated CPU is busy, starting a process or opening a counter can take minutes.
attach_as() {
    local pid status=0
    pid=$(in_guest user "./gather --footprint 1M --seconds 600 >/dev/null 2>&1 &
        until set -- /proc/\$!/task/* && [ \$# = $CPUS ]; do :; done; $(halt '$!'); echo \$!")
    record_as "$1" -e context-switches,cpu-clock -p "$pid" -- \
        sh -c "sleep $((1 + CPUS / 32)) & kill -CONT $pid; wait; $(halt "$pid")" || status=$?
    in_guest user "kill -KILL $pid; while [ -e /proc/$pid ]; do sleep 0.1; done"
    return $status
}

# bats test_tags=launch
@test "a thread on each of the guest's CPUs gives samples on every CPU and core" {
    run -0 record_as root -e page-faults,cpu-clock -- /home/user/gather "${WORK[@]}"
    contains "$output" "gather: $CPUS threads"
    holds '.complete and .lost == 0' report
    equal "$(sampled cpu) $(sampled core) $(sampled thread)" "$CPUS $CORES $CPUS"
    equal "$(json '.rows | length' report --by core)" "$CORES"
    equal "$(json '.rows[0].function' report --by function -e cpu-clock)" gather_pass
    echo "# $CORES core rows; page faults on $CPUS CPUs, time on $(sampled cpu -e cpu-clock)" >&3
}

# bats test_tags=launch
@test "a user with 1,024 descriptors records two events on every CPU" {
    equal "$(in_guest user 'ulimit -Hn')" 1024
    run -0 record_as user -e page-faults,cpu-clock -- ./gather "${WORK[@]}"
    holds '.complete and .lost == 0' report
    equal "$(sampled cpu)" "$CPUS"
    holds '.samples > 0' report -e cpu-clock
}

@test "the user attaches to a thread on every CPU" {
    run -0 attach_as user
    equal "$(sampled cpu) $(sampled thread)" "$CPUS $CPUS"
    holds '.samples > 0' report -e cpu-clock
}

@test "root attaches to them, and samples nothing else" {
    run -0 attach_as root
    equal "$(sampled cpu) $(sampled thread)" "$CPUS $CPUS"
    holds '.samples > 0' report -e cpu-clock
}

@test "doctor sees the settings with which root shuts the user out" {
    in_guest root 'sysctl -w kernel.perf_event_paranoid=3 kernel.perf_event_max_sample_rate=250'
    examine 1 micprof doctor --on user@guest --rsh "$RSH"
    in_guest root 'sysctl -w kernel.perf_event_paranoid=1 kernel.perf_event_max_sample_rate=100000'
    equal "$(checks_that fault)" permissions
    says permissions fault "perf events are refused" "perf_event_paranoid is 3"
    says processor ok "$CORES cores, $CPUS CPUs"
    says sample-rate warning "is 250"
}

@test "nothing has been left behind" {
    run -0 in_guest root 'ls -A /tmp; ps -o comm | grep -e agent -e gather; true'
    equal "$output" ""
}
