#!/usr/bin/env bats
# Processes that micprof did not start: an offload daemon's, and those of -p, in 1,024 descriptors.
# shellcheck disable=SC2154 # remote.bash sets these

# micprof finds any daemon on the machine, and for root it samples whole CPUs.
# bats file_tags=alone

load common
load remote

setup() {
    enter_public_folder
    make_account "$public/far"
    cp "$ROOT"/tests/remote/coi_daemon "$PROGRAMS"/{plugin,relay} .
    cat "$ROOT/tests/remote/offloading" faults >host_app
    chmod -R a+rwx .
    ulimit -n 1024
    events=(-e "page-faults,minor-faults" -c 1)
    record=(bin/micprof record -q "${on[@]}" "${events[@]}" --offload --)
}

# After a failure the programs would wait on their pipes for ever, and micprof would record them.
teardown() {
    local group
    for group in $(jobs -p); do kill -KILL -- "-$group" || true; done
    rm -rf "$public"
}

# in_background COMMAND...: as a process group of its own, which teardown ends.
in_background() {
    set -m
    "$@" 3>&- &
    set +m
}

# start_daemon COMMAND...: with its folder behind a link, as a card's /tmp may be.
start_daemon() {
    mkdir -m 777 volatile
    ln -s volatile daemon
    in_background "$@" >/dev/null 2>&1
    eventually test -p daemon/requests
}

# A folder through which a test talks to a card process, whose input stays open on descriptor 5.
make_talk() {
    mkdir -m 777 "$1"
    mkfifo -m 666 "$1"/{input,ended}
    exec 5<>"$1/input"
}

# has_counters LEAST: the agent has that many open.
has_counters() {
    (($(find "/proc/$(pgrep -f "^$public/.*agent[^ ]* (- .*|[0-9]+ [0-9]+)$" | head -n 1)/fd" -lname '*perf_event*' | wc -l) >= $1))
}

# is_sampling_workers COUNTERS: so many are open or, for 0, whole CPUs have shown the workers.
is_sampling_workers() {
    if (($1)); then has_counters "$1"; else micprof report --by thread 2>/dev/null | grep -q worker; fi
}

# offloads_exactly LEAST_COUNTERS [RUNNER]: 244 threads, beside another program's card process.
offloads_exactly() {
    make_talk other
    make_talk talk
    STATUS=4 in_background "${@:2}" "${record[@]}" sh -c "./host_app daemon $public/talk - 244 100 0 wait; exit \$?" 5>&-
    recorder=$!
    eventually is_sampling_workers "$1"
    in_background "${@:2}" ./host_app daemon "$public/other" - 2 5000 0
    exec 6<>other/input
    wait $!
    echo >&5
    wait "$recorder" || status=$?
    equal "$status" 4
    equal "$(touches_by_thread)" "$(sort talk/output)"
    equal "$(touches_by_thread -e minor-faults)" "$(sort talk/output)"
    equal "$(json '.rows[0] | "\(.image) \(.function)"' report)" "$public/host_app touch_pages"
    holds '[.rows[] | select(.name == "worker")] | length == 244' report --by thread
    # On a busy machine, the 244 births can fill the main thread's own small ring.
    holds ".complete and (.lost == 0 or $1 > 0)" report
    equal "$(ls daemon/coi_procs/1)" ""
}

@test "root samples the card processes of its program alone, though they are another user's" {
    needs_root
    start_daemon as_user ./coi_daemon --tempDIR="$public/daemon"
    offloads_exactly 0
    lacks "$(micprof report)" "began late"
}

@test "a user samples them with each thread's own counters, and hears of the late start" {
    start_daemon as_user ./coi_daemon --tempDIR="$public/daemon"
    offloads_exactly 490 as_user
    contains "$(micprof report)" "Sampling began late for 245 new threads"
}

@test "so does a user whose jobs the daemon runs as their owner" {
    needs_root
    start_daemon ./coi_daemon --tempDIR="$public/daemon" --coiuser=_Authorized
    offloads_exactly 490 as_user
}

@test "a user is told beforehand that the card process will be another's, or that there is no daemon" {
    needs_root
    refuses 1 "no offload daemon (coi_daemon) runs on far" "${record[@]}" touch ran
    start_daemon ./coi_daemon --tempDIR="$public/daemon"
    refuses 1 "will run the card's process as root, and only that user or root may sample it. Use --on root@far" \
        as_user "${record[@]}" touch ran
    [[ ! -e ran ]]
}

@test "a library that the daemon loads is named after the host's file" {
    start_daemon ./coi_daemon --tempDIR="$public/daemon"
    cat "$ROOT/tests/remote/offloading" "$PROGRAMS/reload" >host_app
    make_talk talk
    "${record[@]}" ./host_app daemon "$public/talk" "$public/plugin" 1 load_lib/lib0000000000.so 400000
    equal "$(json '.rows[0] | "\(.image) \(.function)"' report)" "$public/plugin touch_pages"
}

@test "a program that offloads nothing is reported so, and one that is missing is named" {
    start_daemon ./coi_daemon --tempDIR="$public/daemon"
    equal "$("${record[@]}" echo on the host 2>/dev/null)" "on the host"
    contains "$(micprof report)" "The program started no process on this card"
    refuses 1 "absent: command not found" "${record[@]}" absent
}

@test "neither agent outlives a killed micprof" {
    start_daemon ./coi_daemon --tempDIR="$public/daemon"
    make_talk talk
    in_background "${record[@]}" ./host_app daemon "$public/talk" - 2 100 0 wait 5>&-
    recorder=$!
    eventually compgen -G 'daemon/coi_procs/1/*.mapping'
    both=$(pgrep -g "$recorder" -f "^$public/.*agent")
    equal "$(wc -l <<<"$both")" 2
    kill -KILL "$recorder"
    for agent in $both; do eventually has_ended "$agent"; done
    eventually is_tidy
}

# attaches_exactly LEAST_COUNTERS [RUNNER]: the process has 244 threads, and later forks.
attaches_exactly() {
    make_talk talk
    in_background "${@:2}" sh -c 'echo $$ >pid; exec ./faults 244 100 0 wait' <&5 >expected 2>state
    eventually grep -q ready state
    in_background "${@:2}" bin/micprof record "${events[@]}" --agent "$public/agent" -p "$(<pid)" 2>log
    recorder=$!
    eventually grep -q sampling log
    has_counters "$1"
    ./relay 3000
    echo >&5
    wait "$recorder"
    equal "$(touches_by_thread)" "$(sort expected)"
    holds '.complete and .lost == 0 and ([.rows[].image // "" | select(endswith("relay"))] == [])' report
    holds '[.rows[].cpu] | all(. != null)' report --by cpu
}

@test "root attaches to 244 threads through whole CPUs" {
    needs_root
    cp lib/micprof/agent-x86_64 agent
    attaches_exactly 2
}

@test "a user attaches to 244 threads with counters for each" {
    cp lib/micprof/agent-x86_64 agent
    attaches_exactly 490 as_user
}

# follows_children [RUNNER]
follows_children() {
    cp "$AGENTS/CARD" agent
    make_talk talk
    in_background "$@" sh -c 'echo $$ >pid; read -r _; sh -c "./faults 3 200 0 wait; :"' <&5 >expected 2>state
    eventually test -s pid
    in_background "$@" bin/micprof record -e page-faults -c 1 --agent "$public/agent" -p "$(<pid)" 2>log
    recorder=$!
    eventually grep -q sampling log
    echo >&5
    eventually grep -q ready state
    eventually is_sampling_workers "$(($# ? 5 : 0))"
    echo >&5
    wait "$recorder"
    equal "$(touches_by_thread)" "$(sort expected)"
}

@test "on a card, root follows the children of an attached process" {
    needs_root
    follows_children
}

@test "on a card, a user follows them too" {
    follows_children as_user
}

@test "threads that do not get counters are counted" {
    cp "$AGENTS/CARD" agent
    make_talk talk
    in_background as_user sh -c 'echo $$ >pid; read -r _; exec ./faults 100 1 0 wait' <&5 >/dev/null 2>state
    eventually test -s pid
    in_background as_user prlimit --nofile=64 bin/micprof record -e page-faults --agent "$public/agent" -p "$(<pid)" 2>log
    recorder=$!
    eventually grep -q sampling log
    echo >&5
    eventually grep -q ready state
    eventually has_counters 39
    echo >&5
    wait "$recorder"
    contains "$(micprof report)" "could not be sampled at all: the descriptors ran out"
}
