#!/usr/bin/env bats
# Recording a launched program on the scripted card, against what really happened there.

load common
load ../card_kernel/card

FILLS_AND_PREFETCHES=L2_DATA_READ_MISS_MEM_FILL,HWP_L2MISS

# busy_card THREADS LINE...
busy_card() {
    scenario "threads $1" "rate $FILLS 1e7" "rate $CODE_MISSES 1e4" "${@:2}"
}

record_program() {
    on_card record -q "$@" -- "$CARD_PROGRAM"
}

@test "a full card's minute arrives whole, at 4 bytes a sample or less" {
    record_kernels real.data
    full_card 60 real.data
    is_true '(.samples | add) > 244 * 2 * 1000 * 60 * 0.99 and .lost == 0'
    # The images' size depends on the build and the installed debug files, so they get half a byte.
    is_true '.link_bytes - .file_bytes <= 3.5 * (.samples | add)'
    holds ".complete and .lost == 0 and .samples == $(truth ".samples[\"$FILLS\"]")" report --by cpu
    samples_agree cpu "$L1_MISSES" -e DATA_READ_MISS
}

@test "the agent spends 200 instructions a sample or fewer" {
    record_kernels real.data
    instructions=$(agent_instructions full_card 1 real.data)
    is_true "$instructions / (.samples | add) | . > 20 and . <= 200"
}

@test "each sample keeps its thread, CPU and address, as threads move between clocks that disagree" {
    first=$(address_of main "$BINARIES/gcc")
    busy_card 244 "rate $FILLS 4e7 7" "migrates 0.02" "lasts 0.5" \
        "library $BINARIES/gcc 0.2" "at $first 1"
    record_program
    samples_agree thread "$FILLS"
    samples_agree cpu "$FILLS"
    holds '.rows | all(.image) and (map(.samples > 0 | select(.)) | length) == 2' report --by insn
    contains "$(micprof report)" "thread 5007 has"
}

@test "cards of 57, 60 and 61 cores have their own numbering, and the agent keeps to the boot core" {
    for cores in 57 60 61; do
        cpus=$((4 * cores)) boot_cpus=0,$((4 * cores - 3)),$((4 * cores - 2)),$((4 * cores - 1))
        busy_card "$cpus" "cores $cores" "lasts 0.1"
        record_program
        equal "$(json '[.rows[] | [.cpu, .core]]' report --by cpu)" "$(truth '[.cpus[] | [.cpu, .core]]')"
        holds ".rows | length == $cores and .[-1].cpus == \"$boot_cpus\"" report --by core
        is_true ".agent.cpus == [$boot_cpus] and (.command.cpus | length) == $cpus"
        contains "$(micprof report --by thread)" "4 threads (*) shared core $((cores - 1))"
    done
}

@test "the command keeps its limits and priority, and its status comes back" {
    busy_card 1 "uid 0" "soft-descriptors 100" "exits 7"
    run -7 record_program
    is_true '.command | .descriptors == 100 and .niceness == 0'
    is_true '.agent | .descriptors > 488 and .niceness < 0'
}

@test "the event that is counted beside the sampled one is on, and exact" {
    busy_card 244 "lasts 0.2"
    record_program
    is_true ".counted[\"$CODE_MISSES\"] == .happened[\"$CODE_MISSES\"]"
    equal "$(micprof report | sed -n 's/^CODE_CACHE_MISS, counted beside it: //p' | tr -d ,)" \
        "$(truth ".happened[\"$CODE_MISSES\"]")"
    holds '.running_share == 1' report
}

@test "counts and periods beyond 40 bits are whole" {
    scenario "jitter 0" "rate $FILLS 3.3e12" "rate $CODE_MISSES 2e12"
    record_program -c $((2 ** 40))
    holds '.samples == 3' report
    contains "$(micprof report)" "counted beside it: 2,000,000,000,000"
}

@test "events for counter 0 take turns without stopping a full card's agent" {
    busy_card 244 "rate $PREFETCH_FILLS 2e7" "lasts 6"
    record_program -e "$FILLS_AND_PREFETCHES"
    is_true '.ipis * 2000 < .elapsed_ns / 4 and .lost == 0'
    total_is_near "$FILLS"
    total_is_near "$PREFETCH_FILLS" -e HWP_L2MISS
    holds '.running_share > 0.3 and .running_share < 0.6' report
}

@test "every group runs for root, and the code fills stay off counter 1" {
    scenario "uid 0" "cores 4" "threads 4" "lasts 0.6" \
        "$(json '.rows[].config | select(. != "0x2a") | "rate \(.) 1e8"' events --pmu knc)"
    for group in $(micprof events --pmu knc | sed -n 's/^  \([a-z][a-z0-9]*\)  .*/\1/p'); do
        record_program --group "$group"
        holds '.samples > 0 and (.warnings | any(test("zero|not counted")) | not)' report
        tried+=" $group"
    done
    contains "$tried " " code "
    scenario "rate $FILLS 1e7" "rate $CODE_FILLS 1e7" "rate $L1_MISSES 1e7" "lasts 3"
    record_program -e DATA_READ_MISS,L2_DATA_READ_MISS_MEM_FILL,L2_CODE_READ_MISS_MEM_FILL
    total_is_near "$CODE_FILLS" -e L2_CODE_READ_MISS_MEM_FILL
}

@test "a mapping is found whenever it falls among the turns" {
    for copy in {10..49}; do
        cp "$BINARIES/gcc" "library$copy"
        libraries+=("library library$copy 0.$copy" "at $(address_of main "$BINARIES/gcc") 1")
    done
    busy_card 244 "rate $PREFETCH_FILLS 1e7" "${libraries[@]}"
    record_program -e "$FILLS_AND_PREFETCHES"
    holds '.rows | all(.image) and any(.function == "main")' report --by function
    holds '.rows | all(.image) and any(.function == "main")' report --by function -e HWP_L2MISS
}

@test "1,024 descriptors hold four events; more are refused before the start, but not for root" {
    busy_card 4 "rate 0x10fe 1e8"
    record_program --group prefetch
    total_is_near 0x10fe
    refuses 1 "the hard limit (ulimit -Hn) is 1,024" record_program --group bandwidth
    is_true '.command.cpus == []'
    busy_card 4 "uid 0"
    record_program --group bandwidth
    is_true '.most_descriptors > 1024'
}

@test "rings fit the locked memory that anyone has, and shrink to fit less" {
    busy_card 4
    record_program
    is_true '.most_locked_pages == 244 * 129'
    lacks "$(micprof report)" shrank
    busy_card 4 "mlock-kb 100"
    record_program
    contains "$(micprof report)" "shrank from 128 to 16 pages"
    samples_agree thread "$FILLS"
    busy_card 4 "mlock-kb 4"
    refuses 1 "locked memory" record_program
}

@test "a wake-up from either event empties a ring that fills between two rounds" {
    scenario "cores 2" "rate $FILLS 1e3 0" "threads 1" "rate $L1_MISSES 2e7"
    record_program -m 8 -c 1000 -e L2_DATA_READ_MISS_MEM_FILL,DATA_READ_MISS
    is_true ".lost == 0 and .samples[\"$L1_MISSES\"] > 19000"
    samples_agree thread "$L1_MISSES" -e DATA_READ_MISS
}

@test "what a starved agent loses is counted, also at the very end" {
    busy_card 8 "stall 0.3 0.8" "lasts 1.5"
    record_program -m 2
    is_true '.lost > 1000'
    holds ".lost == $(truth .lost)" report
    busy_card 8 "stall 1 2" "lasts 1.5"
    record_program -m 2
    holds "$(truth .lost) as \$lost | \$lost > 1000 and (.lost / \$lost - 1 | fabs) < 0.02" report
}

@test "throttling is reported" {
    scenario "rate $FILLS 1e9" "lasts 0.1"
    record_program -c 1000
    is_true '.throttles == 10'
    contains "$(micprof report)" "throttled the sampling 10 times"
}

@test "a frequency and the timer add up to what happened" {
    busy_card 8
    record_program -F 1000
    total_is_near "$FILLS"
    run -0 record_program -e cpu-clock -F 1000
    contains "$output" "cannot fire every 1,000,000 ns"
    total_is_near cpu-clock
}

@test "a period of 1 becomes the 2 that the driver makes of it" {
    scenario "rate $FILLS 1e4"
    run -0 record_program -c 1
    contains "$output" "the period is 2"
    total_is_near "$FILLS"
}

@test "threads that start after the main thread has exited are sampled" {
    scenario "threads 1 0 0.2" "threads 2 0.1" "threads 2 0.5" "rate $FILLS 1e7"
    record_program
    total_is_near "$FILLS"
}

@test "a child that outlives the command is left with no counters running" {
    busy_card 1 "process 6000 500 $BINARIES/knc" "parent 5000" "starts 0.5" "threads 4" "rate $FILLS 1e7"
    record_program
    samples_agree thread "$FILLS"
    is_true ".left_running == 0 and ([.threads[] | select(.pid == 6000) | .samples[\"$FILLS\"]] | min) > 200"
}

@test "dead, reserved and occupied counters are each put in words" {
    busy_card 4 "counter 1 gain 0"
    run -0 record_program
    contains "$output" "CODE_CACHE_MISS ran, but stayed at zero"
    busy_card 4 "busy 1"
    refuses 1 "has reserved the counters" record_program
    busy_card 4 "rival $PREFETCH_FILLS"
    record_program
    contains "$(micprof report)" "another profiler holds the counters"
}

@test "a card is recorded as a remote target too" {
    shell_that
    busy_card 244 "lasts 0.2" "exits 3"
    run -3 record_program --on card --rsh ./rsh
    samples_agree cpu "$FILLS"
    holds '.rows[0].function == "_start"' report
}
