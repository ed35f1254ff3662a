#!/usr/bin/env bats
# The agent on an emulated processor that, like KNC, has no CMOV, MMX or SSE. QEMU's user mode has
# no perf_event_open, so nothing is sampled.
# shellcheck disable=SC2016,SC2154 # the command has variables of its own, and bats sets $output
load common

# emulate CPU [AGENT]: makes ./agent run it there.
emulate() {
    ulimit -c 0
    printf '#!/usr/bin/env bash\nexec qemu-x86_64 -cpu %q %q "$@"\n' \
        "$1" "${2:-$MICPROF_BUILD/lib/micprof/agent-x86_64}" >agent
    chmod +x agent
}

@test "the agent greets without CMOV and SSE" {
    emulate "$LIKE_KNC"
    run -0 drive_agent ./agent hello
    equal "$output" x86_64
}

@test "the agent sends a file of many chunks without CMOV and SSE" {
    emulate "$LIKE_KNC"
    seq 100000 >numbers
    drive_agent ./agent fetch "$PWD/numbers" >fetched
    cmp numbers fetched
    run -1 drive_agent ./agent fetch "$PWD/missing"
    equal "$output" "drive_agent: cannot fetch $PWD/missing"
}

@test "the agent forks, is refused its event and holds the command back without CMOV and SSE" {
    emulate "$LIKE_KNC"
    run -1 drive_agent ./agent launch touch ran
    contains "$output" "cannot launch: Function not implemented"
    [[ ! -e ran ]]
}

@test "given an event, the agent launches a command without CMOV and SSE" {
    emulate "$LIKE_KNC" "$AGENTS/idle_counters"
    run -0 drive_agent ./agent launch sh -c 'echo "$0"; exit 7' 'two words'
    equal "$output" $'two words\nexit 7'
    run -1 drive_agent ./agent launch ./missing
    contains "$output" "cannot launch: No such file"
}

@test "a plain build of the agent dies there, and only there" {
    emulate qemu64 "$AGENTS/plain"
    run -0 drive_agent ./agent launch true
    equal "$output" "exit 0"
    emulate "$LIKE_KNC" "$AGENTS/plain"
    run -1 drive_agent ./agent launch true
    contains "$output" "Illegal instruction"
}
