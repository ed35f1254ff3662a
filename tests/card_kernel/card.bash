# Runs micprof on the scripted card, in the current folder. README.md describes the scenarios.
# shellcheck disable=SC2034 # the tests use these variables
CARD_AGENT=$MICPROF_BUILD/tests/card_kernel/agent
CARD_PROGRAM=$MICPROF_BUILD/tests/binaries/spmv.mic
FILLS=0x10f6 CODE_FILLS=0x10f5 CODE_MISSES=0xe L1_MISSES=0x3 PREFETCH_FILLS=0x10c4 CYCLES=0x2a

# scenario LINE...
scenario() {
    printf '%s\n' "$@" >card.scenario
}

# on_card SUBCOMMAND ARGUMENT...: as micprof, but it also fails if the kernel stopped the agent.
on_card() {
    local status=0
    rm -f card.json
    # The card's topology is mirrored in 1,500 temporary files, which a busy disk takes seconds over.
    TMPDIR=/dev/shm CARD_SCENARIO=$PWD/card.scenario CARD_TRUTH=$PWD/card.json \
        micprof "$1" --agent "$CARD_AGENT" "${@:2}" || status=$?
    [[ -s card.json ]] || { echo "the card's agent did not end by itself" >&2; return 99; }
    return "$status"
}

# truth FILTER: what jq makes of what really happened.
truth() {
    jq -rc "$1" card.json
}

# replay CAPTURE: scenario lines that put the samples where those of a real recording fell.
replay() {
    micprof report "$1" --by insn --format json 2>/dev/null | jq -r '
        [.rows[] | select(.samples > 0 and .address and (.image // "" | startswith("/")))]
        | group_by(.image)[] | "library \(.[0].image | @sh)", (.[] | "at \(.address) \(.samples)")'
}

# full_card SECONDS CAPTURE: 244 migrating threads, each with two events at 1 kHz.
full_card() {
    scenario "threads 244" "rate $FILLS 100003000" "rate $L1_MISSES 100003000" "migrates 0.1" \
        "lasts $1" "$(replay "$2")"
    on_card record -q -e L2_DATA_READ_MISS_MEM_FILL,DATA_READ_MISS -c 100003 -- "$CARD_PROGRAM"
}

# agent_instructions COMMAND...: all that the agent's own code executes in the command's recording.
agent_instructions() {
    cat >callgrind-agent <<EOF
#!/bin/sh
exec valgrind -q --tool=callgrind --callgrind-out-file=$PWD/callgrind.out --collect-atstart=no \
    --toggle-collect=agent_main --toggle-collect=machine_syscall $CARD_AGENT "\$@"
EOF
    chmod +x callgrind-agent
    CARD_AGENT=$PWD/callgrind-agent "$@" && awk '$1 == "totals:" { print $2 }' callgrind.out
}

# A recording of two kernels on this machine, with the OpenMP runtime and the start-up around them.
record_kernels() {
    micprof record -q -e cpu-clock -F 10000 -o "$1" -- sh -c '
        micprof-kernel spmv --size 100000 --repeat 10; micprof-kernel force --repeat 3' >/dev/null
}

# is_true FILTER, of what really happened.
is_true() {
    [[ $(truth "$1") == true ]] && return
    echo "not so: $1"
    truth 'del(.cpus, .threads, .command)'
    return 1
}

# samples_agree cpu|thread EVENT [REPORT OPTION...]: the capture has just the kernel's samples.
samples_agree() {
    local key=${1/thread/tid} recorded
    recorded=$(json "[.rows[] | select(.samples > 0) | [.$key, .samples]] | sort" report --by "$1" "${@:3}")
    [[ $recorded != "[]" ]] || { echo "there are no samples"; return 1; }
    equal "$recorded" "$(truth "[.$1s[] | [.$key, .samples[\"$2\"]] | select(.[1] > 0)] | sort")"
}

# total_is_near EVENT [REPORT OPTION...]: the report's total is within 2% of what happened.
total_is_near() {
    holds ".total / $(truth ".happened[\"$1\"]") | . > 0.98 and . < 1.02" report "${@:2}"
}
