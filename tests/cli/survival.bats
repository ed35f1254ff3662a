#!/usr/bin/env bats
# A recording is killed, runs out of disk or is paused. SEED chooses the moments.
# shellcheck disable=SC2016,SC2154 # the command's shell expands those, and remote.bash sets these

load common
load remote
load ../card_kernel/card

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    RANDOM=$((${SEED:-1} * 1000 + BATS_TEST_NUMBER))
    make_account "$BATS_TEST_TMPDIR/far"
    cp "$PROGRAMS/relay" .
}

teardown() {
    stop_server
}

# Leaves its own id, the agent's, and those of a grandchild and an orphan in `pids`. Then it faults,
# and adds a byte to `rounds` for every 200 times.
WORK='cd "$0"; echo $$ $PPID >pids
    if [ "$1" ]; then (sleep 100 & echo $! >>pids; wait) & (sleep 100 & echo $! >>pids); fi
    until [ -e stop ]; do ./relay 200; echo >>rounds; sleep 0.01; done'

touches() {
    touches_by_image | jq '.relay // 0'
}

# The work becomes one process, whose samples count even if its code has not arrived.
work_steadily() {
    cp "$PROGRAMS/ticker" .
    WORK='cd "$0"; echo $$ $PPID >pids; exec ./ticker >rounds'
    # shellcheck disable=SC2317 # survives calls it
    touches() { json '[.rows[] | select(.image // "" | endswith("/ticker")).samples] | add // 0' report; }
}

await_the_moment() {
    sleep "0.$(printf %03d $((RANDOM % 400)))"
}

# interrupt host|agent|program|disk [OPTION...]. Sets $due to the faults that were a quarter of a
# second old by then, and $status to micprof's.
interrupt() {
    local family=yes recorder program agent
    [[ $1 == host || $1 == agent ]] || family=
    rm -f micprof.data pids rounds stop
    micprof record -q -e page-faults -c 1 "${@:2}" -- sh -c "$WORK" "$PWD" "$family" 2>log 3>&- &
    recorder=$!
    eventually test -s rounds
    read -r program agent <pids
    await_the_moment
    due=$((200 * $(stat -c %s rounds)))
    sleep 0.25
    case $1 in
    host) kill -KILL "$recorder" ;;
    agent) kill -KILL "$agent" ;;
    program) kill -KILL "$program" ;;
    disk)
        prlimit --pid "$recorder" --fsize=$(($(stat -c %s micprof.data) + RANDOM % 1000))
        eventually grep -q 'cannot write any more of the capture: File too large' log
        touch stop
        ;;
    esac
    status=0
    wait "$recorder" || status=$?
}

# survives VICTIM STATUS [OPTION...]
survives() {
    local try pid samples
    for try in 1 2 3; do # a busy machine may keep micprof waiting for longer than that
        interrupt "$1" "${@:3}"
        equal "$status" "$2"
        for pid in $(<pids); do eventually has_ended "$pid"; done
        eventually is_tidy
        holds '(.complete | not) and .lost == 0 and any(.warnings[]; contains("is incomplete"))' report
        samples=$(touches)
        ((samples <= 200 * ($(stat -c %s rounds) + 1)))
        ((samples < due)) || return 0
        echo "try $try: $samples samples of $due"
    done
    return 1
}

@test "a killed host keeps all but a quarter second, and leaves nothing running" {
    survives host 137
    survives host 137 "${on[@]}" --copy relay
}

@test "that holds on a slow link too, while binaries are being copied" {
    start_server dropbear
    through_link 500000
    work_steadily
    survives host 137 "${on[@]}"
}

@test "and at the worst moment: just after a round, where nothing starts and rounds are fewest" {
    work_steadily
    # shellcheck disable=SC2317 # interrupt calls it
    await_the_moment() {
        sleep 1.5 # until rounds have slowed down, and the binaries are copied
        local size
        size=$(stat -c %s micprof.data)
        while (($(stat -c %s micprof.data) == size)); do sleep 0.005; done
        sleep 0.02
    }
    survives host 137
    survives host 137 "${on[@]}" --copy ticker
}

@test "so does a killed agent, whose copies go too" {
    survives agent 1
    contains "$(<log)" "micprof.data is incomplete: the agent ended unexpectedly"
    survives agent 1 "${on[@]}" --copy relay
}

@test "so does a killed program" {
    survives program 137
    contains "$(micprof report)" "the command was killed by SIGKILL"
    survives program 137 "${on[@]}" --copy relay
}

@test "a count of a killed program is incomplete too" {
    run -137 --separate-stderr micprof stat --format json -- sh -c 'kill -KILL $$'
    equal "$(jq .complete <<<"$output")" false
}

@test "a full disk keeps all but the quarter second before it, and the command runs on" {
    survives disk 1
    contains "$(<log)" "micprof.data is incomplete: cannot write it"
}

@test "a full disk ends a recording that has no command" {
    sleep 100 3>&- &
    run -1 timeout 20 micprof record -q -p $! -o /dev/full
    kill $!
    contains "$output" "/dev/full is incomplete: cannot write it: No space left"
}

@test "a command that ignores SIGTERM does not outlive a killed agent" {
    run -1 micprof record -q -- sh -c 'trap "" TERM; sleep 100 & echo $$ $! >pids; sleep 0.1; kill -KILL $PPID; wait'
    for pid in $(<pids); do has_ended "$pid"; done
}

@test "after a killed agent, what the command changed on the target stays" {
    echo old | tee changed >unchanged
    run -1 micprof record -q "${on[@]}" --copy changed --copy unchanged -- \
        sh -c 'echo new >changed; sleep 0.1; kill -KILL $PPID'
    equal "$(cd "$far"/tmp/* && grep -r .)" changed:new
}

@test "a command's orphans are reaped, and outlive a recording that ends well" {
    micprof record -q -- sh -c '(true & echo $! >brief); (sleep 100 & echo $! >lasting)
        while [ -e "/proc/$(cat brief)" ]; do sleep 0.01; done' 3>&-
    run ! has_ended "$(<lasting)"
    kill "$(<lasting)"
}

# pause_agent midway|past_the_end OPTION...: it sleeps through 30,000 faults of 35,000.
pause_agent() {
    local rest='kill -CONT $PPID; sleep 0.15; ./relay 10'
    [[ $1 == midway ]] || rest='(while [ "$(cut -d " " -f 3 /proc/$$/stat)" != Z ]; do :; done; kill -CONT $PPID) &'
    taskset -c 0 micprof record -q -m 1 "${@:2}" -- \
        sh -c "./relay 5000; sleep 0.01; kill -STOP \$PPID; ./relay 30000; $rest"
}

@test "what a paused agent misses is exact at period 1, for each event" {
    for end in midway past_the_end; do
        pause_agent "$end" -e page-faults,minor-faults -c 1
        for event in page-faults minor-faults; do
            holds '.lost > 29000 and .lost + .samples == .counted and (.lost_is_estimate | not)' report -e "$event"
        done
    done
}

@test "at other periods it is estimated from the counter, and marked" {
    for end in midway past_the_end; do
        pause_agent "$end" -e page-faults -c 7
        holds '.lost > 4000 and .lost_is_estimate and ((.lost + .samples) * 7 / .counted - 1 | fabs) < 0.01' report
        contains "$(micprof report)" "An estimated"
    done
    pause_agent past_the_end -e page-faults -F 20000
    holds '.lost > 0 and .lost_is_estimate and ((.lost + .samples) * .total / .samples / .counted - 1 | fabs) < 0.2' report
}

@test "what a card's link has no room for is estimated too" {
    scenario "threads 244" "rate $FILLS 1e9" "lasts 3" "link 2e5"
    on_card record -q -c 100003 -- "$CARD_PROGRAM"
    holds ".lost > 1000000 and .lost_is_estimate and .lost + .samples == $(truth ".samples[\"$FILLS\"] + .lost")" report
}

@test "samples queue behind little of a binary, however much the link could hold" {
    truncate -s 50M relay
    cat >rsh <<END
#!/bin/sh
: >sent
tail -c +1 -f --pid \$\$ sent | stdbuf -o0 head -c 2M &
cat | $far/rsh $far "\$@" >>sent
END
    chmod +x rsh
    micprof record -q --on far --rsh ./rsh -e page-faults -c 1000 -- "$PWD/relay" 100000000 2>log 3>&- &
    has_sent() { [[ -e sent ]] && (($(stat -c %s sent) > $1 << 20)); }
    eventually has_sent 2 || { kill -KILL $! && false; }
    sleep 0.3
    kill -KILL $!
    eventually is_tidy
    run ! has_sent 3
}

@test "a host that is paused until the program has ended misses nothing" {
    micprof record -q -e page-faults -c 1 -- sh -c 'echo $$ >pid; until [ -e go ]; do sleep 0.01; done
        ./relay 100000' 3>&- &
    eventually test -s pid
    kill -STOP $!
    touch go
    eventually has_ended "$(<pid)"
    kill -CONT $!
    wait $!
    equal "$(touches_by_image)" '{"relay":100000}'
    holds '.complete and .lost == 0' report
}

@test "a program whose start was lost in a full ring still gets its samples" {
    cp relay next
    for agent in "$MICPROF_BUILD/lib/micprof/agent-x86_64" "$AGENTS/OLD_KERNEL"; do
        rm -f micprof.data pids
        taskset -c 0 micprof record -q --agent "$agent" -m 8 -e page-faults -c 1 -- \
            sh -c 'kill -STOP $PPID; echo $$ $PPID >pids; exec ./relay 3000 ./next 100000000' 3>&- &
        eventually test -s pids
        read -r program paused <pids
        eventually grep -qx next "/proc/$program/comm"
        kill -CONT "$paused"
        has_next() { [[ $(touches_by_image) == *next* ]]; }
        eventually has_next || { kill "$program" && false; }
        kill "$program"
        wait $! || true
        (($(touches_by_image | jq .relay) < 3000))
        holds 'all(.rows[]; .image) and .lost > 0' report
        holds 'any(.rows[]; .name == "next")' report --by thread
    done
}
