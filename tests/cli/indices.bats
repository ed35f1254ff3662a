#!/usr/bin/env bats
# record --indices. The programs run until they have been read enough, however slow the machine.
# shellcheck disable=SC2030,SC2031,SC2154 # a test and its helpers share variables; bats sets $stderr
load common
load remote

setup() {
    needs_cpu_feature avx2
    cd "$BATS_TEST_TMPDIR" || return
    touch go
}

teardown() {
    rm -f go
    stop_server
    [[ -z ${public:-} ]] || rm -rf "$public"
}

# bursts FILTER: what jq makes of the bursts so far.
bursts() {
    list_bursts micprof.data | jq -sc "$1"
}

has_read() {
    [[ $(bursts "$1") == true ]]
}

has_vectors() {
    has_read "map(.vectors) | add >= $1"
}

start() {
    rm -f pid verdict micprof.data
    touch go
    micprof record --indices "$@" >out 2>err 3>&- &
    recorder=$!
}

# finish STATUS
finish() {
    local status=0
    rm -f go
    wait "$recorder" || status=$?
    equal "$status" "$1"
}

is_sound() {
    eventually test -s verdict
    equal "$(<verdict)" sound
}

# leaves_alone HABIT [OPTION...]
leaves_alone() {
    start "${@:2}" -- bystander "$1"
    eventually has_vectors 100
    finish 7
    is_sound
}

# reads_exactly SET [VECTORS [OPTION...]]: every burst shows the lanes that the program says it has.
reads_exactly() {
    start "${@:3}" -- "$PROGRAMS/gather_forms" "$1"
    eventually test -s out
    eventually has_read "(map(.function) | unique | length) == $(wc -l <out)"
    eventually has_vectors "${2:-1}"
    finish 0
    equal "$(bursts 'map({function, lanes, active, lines, stride, lowest, highest}) | unique')" \
        "$(jq -sc unique out)"
}

@test "every form of AVX2 gather is read, with its mask" {
    reads_exactly avx2
    contains "$(<err)" "index vectors at 8 sites"
}

@test "every form of AVX-512 gather and scatter is read, with its mask" {
    needs_cpu_feature avx512vl
    reads_exactly avx512
}

@test "a gather that page faults restart is read with its whole mask" {
    reads_exactly restarted 200
}

# bats test_tags=alone
@test "both phases and several threads are read, and weighed by their time" {
    micprof record -q --indices -- two_phases 3 0.8 0.8
    has_read '[map(.tid), map(.lines | select(. == 1 or . == 8))] | all(unique | length > 1)'
    local samples
    samples=$(json '[.rows[] | select(.function // "" | startswith("gather_sum")) | .samples] | add' report --by function)
    has_read "map(.vectors * .weight / 16) | add | . > $samples / 4 and . < $samples * 1.1"
}

@test "bursts add no samples to the gathers of loops that come and go" {
    local option shares=()
    for option in --quiet --indices; do
        rm -f micprof.data
        touch go
        micprof record -F 10000 "$option" -- gather_forms avx2 >out 2>err 3>&- &
        recorder=$!
        eventually has_samples 4000
        finish 0
        shares+=("$(json '([.rows[] | select(.kind == "gather").samples] | add // 0) / .samples' report --by insn)")
    done
    equal "$(jq -n "${shares[1]} - ${shares[0]} < 0.1")" true
    has_read 'map(.samples) | add < length / 4'
}

@test "the size of the pages is found out" {
    start -- bystander works
    eventually has_read 'any(.on_small_pages > 0)'
    finish 7
    has_read 'all(.on_huge_pages == 0)'
}

@test "a program's own SIGTRAPs are untouched, blocked or not" {
    leaves_alone traps
}

@test "real-time signals all arrive, in order" {
    leaves_alone queues
}

@test "epoll_wait is not interrupted, even among ignored signals" {
    leaves_alone sleeps
}

@test "short-lived threads of children are read, and exec and exit statuses are untouched" {
    leaves_alone spawns
}

@test "threads that block every signal are read, and are left none" {
    leaves_alone blocks
}

@test "a parent sees its child's stops, and no others" {
    leaves_alone stops
}

@test "a program that cannot be stopped safely is left alone, and the reason is given" {
    local habit
    for habit in "handles:blocks or handles both SIGURG and SIGWINCH" "debugs:a debugger"; do
        start -q -- bystander "${habit%%:*}"
        eventually has_samples 400
        finish 7
        is_sound
        contains "$(<err)" "--indices read nothing at 1 hot site: "
        contains "$(<err)" "${habit#*:}"
    done
}

@test "where only ancestors may trace, the agent's threads do" {
    local habit
    for habit in queues spawns; do
        leaves_alone "$habit" --agent "$AGENTS/YAMA"
    done
}

@test "a tracer may be killed at any of its steps" {
    start --agent "$AGENTS/DOOMED_TRACERS" -- bystander queues
    eventually test -e killed
    eventually bash -c "((\$(stat -c %s killed) > 26))"
    finish 7
    is_sound
}

# kill_recording VICTIMS: host, agent, their group, or all that micprof has started, tracers first.
kill_recording() {
    local agent tracers
    agent=$(pgrep -P "$recorder")
    mapfile -t tracers < <(pgrep -P "$agent" | grep -vx "$(<pid)")
    case $1 in
    host) kill -KILL "$recorder" ;;
    agent) kill -KILL "$agent" ;;
    group) kill -KILL -- "-$recorder" ;;
    all) kill -KILL "${tracers[@]}" "$agent" "$recorder" 2>/dev/null || true ;;
    esac
    eventually has_ended "$agent"
    wait "$recorder" || true
    for tracer in "${tracers[@]}"; do eventually has_ended "$tracer"; done
}

@test "an attached process runs on, whatever part of micprof is killed" {
    bystander traps 3>&- &
    local program=$! victims
    eventually test -s pid
    for victims in host agent group all; do
        rm -f micprof.data
        setsid micprof record -q --indices -p "$program" 2>/dev/null 3>&- &
        recorder=$!
        eventually has_vectors 1
        kill_recording "$victims"
    done
    contains "$(<"/proc/$program/status")" $'TracerPid:\t0\n'
    recorder=$program
    finish 7
    is_sound
}

@test "so does a launched command" {
    local plain=$MICPROF_BUILD/lib/micprof/agent-x86_64 case
    for case in "host $plain" "agent $plain" "all $plain" "all $AGENTS/YAMA"; do
        start --agent "${case#* }" -- bystander traps
        eventually has_vectors 1
        kill_recording "${case%% *}"
        rm -f go
        is_sound
    done
}

@test "a stopped micprof holds up no thread of an attached process" {
    bystander works 3>&- &
    local program=$!
    eventually test -s pid
    setsid micprof record -q --indices -p "$program" 2>/dev/null 3>&- &
    recorder=$!
    eventually has_vectors 1
    kill -STOP -- "-$recorder"
    rm -f go
    is_sound || { kill -KILL -- "-$recorder" && false; }
    kill -CONT -- "-$recorder"
    finish 0
}

@test "it reads over ssh" {
    make_account "$PWD/far"
    start_server dropbear
    reads_exactly avx2 1 "${on[@]}" --cwd "$PWD"
}

@test "it needs no root" {
    enter_public_folder
    cp "$PROGRAMS/bystander" .
    touch go
    as_user bin/micprof record -q --indices -- ./bystander works 3>&- &
    recorder=$!
    eventually has_vectors 1
    finish 7
}

@test "where it is not available it says why, and runs nothing" {
    refuses 1 "--indices is not available on a card" \
        micprof record --indices --agent "$AGENTS/CARD" -- touch ran
    refuses 1 "--indices is not available: ptrace is refused" \
        micprof record --indices --agent "$AGENTS/NO_PTRACE" -- touch ran
    refuses 1 "--indices is not available on the model" micprof record --indices --on model -- touch ran
    refuses 2 "excludes -a and -C" micprof record --indices -a -- touch ran
    [[ ! -e ran && ! -e micprof.data ]]
}

@test "a program with no gathers is recorded all the same" {
    run -0 --separate-stderr micprof record -q --indices -- true
    contains "$stderr" "no gather or scatter was hot"
}
