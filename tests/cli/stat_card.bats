#!/usr/bin/env bats
# stat on the scripted card. The expected figures are worked out by hand from the rates.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load ../card_kernel/card

# What each thread does in a second, on a core of 1,000 MHz.
RATES=("mhz 1000" "jitter 0"
    "rate 0x16 2e8" "rate 0x17 5e7"                                         # instructions, paired
    "rate 0x2016 1e8" "rate 0x2017 1e7" "rate 0x2018 6e8" "rate 0x2005 2e7" # vector unit
    "rate 0x0 6e7" "rate 0x1 2e7" "rate 0x28 8e7"                           # reads, writes, both
    "rate 0x3 3e6" "rate 0x4 2e6" "rate 0x29 5e6" "rate 0x20 1e6"           # L1 misses, in flight
    "rate 0x10f6 1e6" "rate 0x10f1 5e5" "rate 0x10f7 3e5" "rate 0x10f2 1e5" # fills
    "rate 0x10c4 7e5" "rate 0x10d7 4e5" "rate 0x10e7 1e5"                   # prefetched, written
    "rate 0x2 1.6e6" "rate 0x3a 4e4" "rate 0x2e 4e8" "rate 0x21 1e8" "rate 0xe 2e5")

# count ARGUMENT...: leaves the JSON in `counts`.
count() {
    on_card stat --format json -o counts "$@" 2>messages || { cat messages; return 1; }
}

# figures_are TOLERANCE JSON: the named rows, each within that share.
figures_are() {
    equal "$(jq -c --argjson want "$2" --argjson slack "$1" '(.rows | map({(.name): .value}) | add) as $got
        | $want | with_entries(select(($got[.key] // -1) / .value - 1 | fabs > $slack) | .value = $got[.key])' \
        counts)" "{}"
}

is_so() {
    equal "$(jq "$1" counts)" true
}

@test "--runs gives every group's metrics as worked out on paper" {
    scenario "cores 4" "threads 16" "${RATES[@]}" "lasts 0.5"
    count --group all --runs -- "$CARD_PROGRAM"
    # 16 threads x 0.5 s make 8 thread seconds, on 4 cores.
    figures_are 1e-6 '{"CPU_CLK_UNHALTED": 2e9, "INSTRUCTIONS_EXECUTED": 1.6e9, "cpi_thread": 5,
        "cpi_core": 1.25, "paired_share": 0.25, "vector_intensity": 6, "vector_fill_double": 0.75,
        "vector_paired_share": 0.1, "vector_stalls": 0.2, "l1_compute_ratio": 7.5,
        "l2_compute_ratio": 120, "write_share": 0.25, "l1_miss_ratio": 0.0625,
        "l1_read_miss_ratio": 0.05, "l1_write_miss_ratio": 0.1, "l1_misses": 4.8e7,
        "l1_hit_rate": 0.925, "latency_impact": 104, "l2_read_misses": 1.2e7,
        "l2_write_misses": 3.2e6, "l2_read_miss_ratio": 0.025, "l2_write_miss_ratio": 0.02,
        "l1_tlb_miss_ratio": 0.02, "l2_tlb_miss_ratio": 0.0005, "tlb_misses_per_walk": 40,
        "read_bytes": 1.024e9, "write_bytes": 2.56e8, "bandwidth": 2.56, "code_mpki": 1,
        "pairing_ratio": 0.3333333, "vector_pairing_ratio": 0.1111111, "l1_tlb_miss_rate": 2.56e7,
        "l2_tlb_miss_rate": 6.4e5, "promoted_ceiling": 1.6e6, "gather_stall_share": 0.1, "hardware_prefetch_share": 0.4117647}'
    is_so '.source == "pmu" and .complete and all(.rows[]; .scaled | not)'
    is_so '.findings | map(sub("\\)\\. .*"; "")) | contains(["cpi_thread > 4 (a rule of thumb",
        "vector_intensity < 8 (Intel", "l1_tlb_miss_ratio > 1%"]) and (contains(["l2_tlb"]) | not)'
}

@test "a full card takes turns within 1,024 descriptors, scaled and marked" {
    scenario "threads 244" "${RATES[@]}" "lasts 1"
    count --group default,bandwidth -- "$CARD_PROGRAM"
    figures_are 0.01 '{"CPU_CLK_UNHALTED": 6.1e10, "cpi_thread": 5, "cpi_core": 1.25,
        "L2_DATA_READ_MISS_MEM_FILL": 2.44e8, "bandwidth": 39.04}'
    is_so 'all(.rows[] | select(.name != "seconds"); .scaled and .counted_share < 0.2)'
    is_so '.rows[0] | .name == "CPU_CLK_UNHALTED" and (.core_value / 1e9 - 1 | fabs) < 0.01'
    is_so '.warnings | any(contains("took 10 turns"))'
    is_true '.most_descriptors <= 1024 and .left_running == 0'
}

@test "software events beside turns take no descriptor for each thread" {
    scenario "threads 244" "${RATES[@]}" "rate page-faults 1000" "lasts 0.5"
    count --group cpi -e page-faults,task-clock,context-switches -- "$CARD_PROGRAM"
    figures_are 0.01 '{"page-faults": 122000, "task-clock": 1.22e11, "cpi_core": 1.25}'
    lacks "$(cat messages)" "descriptors ran out"
    count --group cpi -e page-faults -I 100 -- "$CARD_PROGRAM"
    is_so '[.rows[] | select(.name == "page-faults") | .value] | (add - 122000 | fabs) < 250 and max < 30000'
}

@test "the two events of a ratio are counted at the same time" {
    # From 0.05 s on there are many more threads, so events from different turns would not match.
    scenario "cores 4" "threads 1" "threads 15 0.05" "${RATES[@]}" "lasts 0.2"
    count -e VPU_ELEMENTS_ACTIVE,L2_DATA_READ_MISS_MEM_FILL,DATA_READ,VPU_INSTRUCTIONS_EXECUTED \
        --metric own=L2_DATA_READ_MISS_MEM_FILL/VPU_ELEMENTS_ACTIVE -- "$CARD_PROGRAM"
    is_so '.turns == 3 and (.rows | map({(.name): .counted_share}) | add
        | (.own + .vector_intensity - .VPU_ELEMENTS_ACTIVE | fabs) < 1e-6
        and .vector_intensity == .VPU_INSTRUCTIONS_EXECUTED)'
    figures_are 1e-4 '{"vector_intensity": 6, "own": 0.00166667}'
}

@test "cycles are counted once for a core, however many of its threads ran" {
    scenario "threads 6" "cpus 241 1 3 5" "${RATES[@]}" "lasts 1" # on CPUs 1-3 and 241-243
    count -e cycles,instructions -- "$CARD_PROGRAM"
    figures_are 1e-6 '{"cycles": 2e9, "instructions": 1.2e9, "cpi_thread": 5}'
    count -e CPU_CLK_UNHALTED --by core -- "$CARD_PROGRAM"
    equal "$(jq -c '[.rows[] | select(.core_value > 0) | [.core, .value, .core_value]]' counts)" \
        "[[0,1000000000,1000000000],[60,1000000000,1000000000]]"
    count -e CPU_CLK_UNHALTED --by cpu -- "$CARD_PROGRAM"
    is_so '[.rows[] | select(.name != "seconds")] | length == 244
        and (.[0] | .value == 0 and .core_value == 1e9)'
}

@test "a thread that was counted from the start does not swell its core's cycles" {
    scenario "cores 4" "threads 16" "${RATES[@]}" "lasts 0.3"
    count -- "$CARD_PROGRAM"
    figures_are 0.01 '{"CPU_CLK_UNHALTED": 1.2e9, "cpi_core": 1.25}'
}

@test "a formula takes an event with a threshold" {
    scenario "cores 2" "threads 1" "${RATES[@]}" "lasts 0.1"
    count -e DATA_WRITE --metric 'x=1+DATA_READ:c=2' -- "$CARD_PROGRAM"
    is_so '.rows | map({(.name): .value}) | add | .x == 1 + .["DATA_READ:c=2"] and (has("DATA_READ") | not)'
}

@test "--group may be repeated and take likwid's names, but record samples one" {
    scenario "cores 2" "threads 1" "${RATES[@]}" "lasts 0.1"
    count --group PAIRING --group tlb, --runs -- "$CARD_PROGRAM"
    figures_are 1e-6 '{"paired_share": 0.25, "l1_tlb_miss_ratio": 0.02}'
    run -2 on_card record --group cpi --group tlb -- "$CARD_PROGRAM"
    contains "$output" "only one group can be sampled"
}

@test "intervals that are shorter than all turns say so, and keep their columns" {
    scenario "cores 2" "threads 1" "${RATES[@]}" "lasts 0.2"
    run -0 --separate-stderr on_card stat --group bandwidth -I 50 -- "$CARD_PROGRAM"
    contains "$stderr" "the events take 5 turns, so each interval is a scaled estimate"
    contains "${lines[*]}" " -"
    equal "$(printf '%s\n' "${lines[@]:1:4}" | grep -E '[^ ] {1,5}-')" ""
}

@test "each CPU and thread gets its own count" {
    scenario "threads 244" "rate $FILLS 1e6" "rate $FILLS 4e6 5" "lasts 0.3"
    count -e L2_DATA_READ_MISS_MEM_FILL --by cpu -- "$CARD_PROGRAM"
    equal "$(jq -c '[.rows[] | select(.kind == "pmu") | .value]' counts)" \
        "$(truth "[.cpus[].happened[\"$FILLS\"]]")"
    count -e L2_DATA_READ_MISS_MEM_FILL --by thread -- "$CARD_PROGRAM"
    equal "$(jq -c '[.rows[] | select(.kind == "pmu" and .tid) | [.tid, .value]]' counts)" \
        "$(truth "[.threads[] | [.tid, .counted[\"$FILLS\"]]]")"
    count --group bandwidth --by core -- "$CARD_PROGRAM"
    is_so '[.rows[] | select(.name == "read_bytes" and .core)] | length == 61 and max_by(.value).core == 1'
}

@test "an attached process of 244 threads takes any number of events, as do whole CPUs" {
    scenario "process 4000 500 $CARD_PROGRAM" "threads 244" "${RATES[@]}" "lasts 0.6"
    count --group misses -p 4000
    figures_are 0.01 '{"l1_read_miss_ratio": 0.05, "l2_write_miss_ratio": 0.02}'
    is_true '.most_descriptors <= 1024'
    scenario "paranoid 0" "threads 244" "${RATES[@]}" "lasts 0.6"
    count --group bandwidth -a -- "$CARD_PROGRAM"
    figures_are 0.03 '{"bandwidth": 39.04}'
}

@test "intervals follow the program's phases" {
    scenario "cores 2" "threads 1" "threads 3 0.2" "jitter 0" "rate $FILLS 1e6" "lasts 0.4"
    count -e L2_DATA_READ_MISS_MEM_FILL --metric rate=L2_DATA_READ_MISS_MEM_FILL/seconds -I 100 \
        -- "$CARD_PROGRAM"
    equal "$(jq -c '[.rows[] | select(.name == "rate" and .value) | .value / 1e6 | round][:4]' counts)" \
        "[1,1,4,4]"
}

@test "an event that never ran is not counted, and its metric is not available" {
    scenario "cores 2" "threads 1" "${RATES[@]}" "lasts 0.015"
    count --group bandwidth -- "$CARD_PROGRAM"
    is_so '.rows | map({(.name): [.value, .status]}) | add
        | .SNP_HITM_L2 == [null, "not counted"] and .bandwidth == [null, "not available"]'
    contains "$(cat messages)" "the run ended before their turn"
    scenario "cores 2" "threads 1" "rival $FILLS" "${RATES[@]}" "lasts 0.1"
    count -e HWP_L2MISS -- "$CARD_PROGRAM"
    is_so '.rows[0].status == "not counted"'
    contains "$(cat messages)" "another profiler holds the counters"
}

@test "a failing command is still run for every pair, and gives its status" {
    scenario "cores 2" "threads 1" "${RATES[@]}" "lasts 0.1" "exits 3"
    run -3 on_card stat --group bandwidth --runs --format json -o counts -- "$CARD_PROGRAM"
    is_so '.complete and .runs == 5'
}

@test "--offload counts the card process of its own program alone" {
    cat >host_app <<'END'
#!/usr/bin/env bash
printf 'COI_SOURCE_PID=%d\0' $$ >coming && mv coming ours
printf 'COI_SOURCE_PID=1\0' >coming && mv coming theirs
until grep -qs '^[0-9.]*,l2_read_misses,[1-9]' counts; do sleep 0.05; done
exit 4
END
    chmod +x host_app
    scenario "cores 4" "speed 1" "jitter 0" "process 600 500 coi_daemon" "asleep" \
        "process 4000 500 $CARD_PROGRAM" "parent 600" "awaits ours" "threads 4" "rate $FILLS 1e6" \
        "process 4500 500 $BINARIES/knc" "parent 600" "awaits theirs" "cpus 9 1" "rate 0x10f1 1e6"
    run -4 on_card stat --offload --metric l2_read_misses -e L2_DATA_READ_MISS_MEM_FILL -I 100 \
        --format csv -o counts -- ./host_app
    is_true '.happened["0x10f1"] > 0 and .counted["0x10f1"] == 0'
}
