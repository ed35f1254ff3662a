#!/usr/bin/env bats
# What is recorded on processors that this machine is not. Their events are played by page faults.

load common

@test "with no PMU the timer is announced, and nothing is called misses" {
    run -0 micprof record --agent "$AGENTS/NO_PMU" -- micprof-kernel stream --repeat 20
    contains "$output" "No PMU is available"
    contains "$output" "TIME"
    holds '.source == "timer" and .event == "cpu-clock" and .unit == "ns"' report
    lacks "$(micprof report | grep -v 'not cache misses')" miss
}

@test "a card samples the memory fills at a prime period, and counts code misses beside them" {
    micprof record -q --agent "$AGENTS/CARD" -- relay 50000
    holds '.source == "pmu" and .event == "L2_DATA_READ_MISS_MEM_FILL" and .period == 10007
        and .samples >= 3' report
    contains "$(micprof report)" "CODE_CACHE_MISS, counted beside it: 50,"
    refuses 2 "only counted" micprof report -e CODE_CACHE_MISS
}

@test "two events for counter 0 take turns, and are scaled and marked" {
    micprof record -q --agent "$AGENTS/CARD" -c 101 -e L2_DATA_READ_MISS_MEM_FILL,HWP_L2MISS -- relay 1500000
    for event in L2_DATA_READ_MISS_MEM_FILL HWP_L2MISS; do
        holds '.running_share > 0.25 and .running_share < 0.75 and .total > 1100000 and .total < 1900000' \
            report -e "$event"
    done
    contains "$(micprof report)" "took 2 turns"
    contains "$(micprof report)" "scaled up"
}

@test "an event whose turn never came is not counted, rather than 0" {
    micprof record -q --agent "$AGENTS/CARD" --group bandwidth -- true
    run micprof report -e SNP_HITM_L2
    contains "$output" "was not counted"
    holds '.counted == null' report -e SNP_HITM_L2
}

@test "a card's timer keeps to its 10 ms tick" {
    run -0 micprof record --agent "$AGENTS/CARD" -e cpu-clock -F 1000 -- true
    contains "$output" "cannot fire every 1,000,000 ns"
    holds '.period >= 10000000' report
}

@test "on a hybrid CPU the default event counts on both core types" {
    make_hybrid
    micprof record -q --agent "$AGENTS/HYBRID" -c 1 -- sh -c 'taskset -c 0 relay 300; taskset -c 1 relay 40'
    equal "$(touches_by_image)" '{"relay":340}'
    holds '.warnings == []' report
}

@test "a core type that lacks the event is named as left out" {
    make_hybrid
    micprof record -q --agent "$AGENTS/HYBRID" -c 1 -e MEM_LOAD_RETIRED.L3_MISS -- \
        sh -c 'taskset -c 0 relay 300; taskset -c 1 relay 40'
    equal "$(touches_by_image)" '{"relay":300}'
    contains "$(micprof report)" "cpu_atom cores are left out"
    holds '.running_share == 1' report
}

@test "a card's 63 events are listed and searched on any machine" {
    holds '.rows | length == 63' events --pmu knc
    equal "$(json '.rows[] | [.config, .counters, .scope]' events --pmu knc hwp_l2miss)" \
        '["0x10c4","0","unknown"]'
    equal "$(json '.rows[].config' events L2_DATA_READ_MISS_MEM_FILL)" 0x10f6
    holds '[.rows[].name] | index("page-faults") != null' events
    contains "$(micprof events --pmu knc)" "promoted "
}

@test "the two agents differ in their machine field alone" {
    run -1 cmp -l "$MICPROF_BUILD"/lib/micprof/agent-{x86_64,k1om}
    equal "$(xargs <<<"$output")" "19 76 265"
}

@test "stat counts perf's usual hardware events on both core types of a hybrid CPU" {
    make_hybrid
    holds '[.rows[] | select(.name == "cycles" and .value > 300) | .cpu] == [0, 1]
        and all(.rows[] | select(.name == "ipc" and .cpu < 2); .value == 1 and .status == "exact")' \
        stat --agent "$AGENTS/HYBRID" --by cpu -- sh -c 'taskset -c 0 relay 300; taskset -c 1 relay 300'
}
