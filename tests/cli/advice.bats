#!/usr/bin/env bats
# The advice of gathers and report, on a card's captures that are written by hand.

load common

MISSES=L2_DATA_READ_MISS_MEM_FILL

site() {
    json ".rows[] | select(.function == \"$1\") | .address" gathers "$BINARIES/knc-indices"
}

# capture EVENT LINE...
capture() {
    printf '%s\n' "event $1 1000" "image $BINARIES/knc-indices" "${@:2}" | make_capture micprof.data
}

# samples FUNCTION COUNT [THREAD]: they land on the jump after the gather.
samples() {
    echo "samples 0 $((1000 + ${3:-0})) $((1 + 4 * ${3:-0})) $(($(site "$1") + 7)) $2 0 10"
}

# of FUNCTION FILTER [OPTION...]
of() {
    json ".rows[] | select(.function == \"$1\") | $2" gathers --skid 1 "${@:3}"
}

@test "a card's misses get advice from the code alone" {
    capture $MISSES "$(samples multiplied_strided_96 400)" "$(samples streams_indices_unknown 300)" \
        "$(samples prefetches_unknown 200)" "$(samples swizzled_contiguous 5)"
    equal "$(json '[.rows[:4][].advice]' gathers --skid 1)" '["soa","prefetch","reorder","leave"]'
    contains "$(of multiplied_strided_96 .reason)" "96 B apart. KNC's hardware prefetcher does not follow strides"
    contains "$(of streams_indices_unknown .next_step)" _MM_HINT_T1
    equal "$(of streams_indices_unknown .loop)" "$(address_of streams_indices_unknown "$BINARIES/knc-indices")"
    equal "$(of multiplied_strided_96 .loop)" null

    run -0 micprof report --skid 1
    contains "$output" "(strided 96 B), turn the array of structures into a structure of arrays."
    equal "$(grep -c '^For ' <<<"$output")" 3
}

@test "the advice follows what the event counts" {
    capture DATA_PAGE_WALK "$(samples streams_indices_unknown 300)"
    equal "$(of streams_indices_unknown .advice)" huge-pages
    capture CODE_CACHE_MISS "$(samples streams_indices_unknown 300)"
    equal "$(json '[.rows[].advice] | unique' gathers)" '["measure"]'
    capture CPU_CLK_UNHALTED "$(samples streams_indices_unknown 300)"
    equal "$(of streams_indices_unknown '[.advice, (.next_step | test("--group gather"))]')" '["measure",true]'
}

@test "a step that leaves the misses as they are says so" {
    both=("$(samples swizzled_contiguous 300)" "$(samples streams_indices_unknown 300)")
    capture $MISSES "${both[@]}"
    contains "$(of swizzled_contiguous .reason)" "the same lines are still fetched"
    contains "$(of streams_indices_unknown .reason)" "may then count at the prefetch"
    capture CPU_CLK_UNHALTED "${both[@]}"
    equal "$(of swizzled_contiguous .reason)" "Its elements are consecutive."
}

@test "a table is held against the cache that the event is about" {
    address=$(site streams_indices_unknown)
    mixed=$(printf "lanes 1000 1 $address 30 %s 32768 1\n" 0 8 64) # each reaches 96 KiB
    while read -r event advice cache; do
        printf '%s\n' "event $MISSES 1000" "rename $event" "image $BINARIES/knc-indices" \
            "$(samples streams_indices_unknown 300)" "$mixed" | make_capture micprof.data
        equal "$event $(of streams_indices_unknown .advice)" "$event $advice"
        contains "$(of streams_indices_unknown .reason)" "$cache holds"
    done <<EOF
$MISSES leave L2
ls_dmnd_fills_from_sys.dram_io_all leave L2
DATA_READ_MISS reorder L1
cache-misses reorder L1
EOF
}

@test "thin evidence asks for more" {
    capture $MISSES "$(samples streams_indices_unknown 20)" "lanes 1000 1 $(site streams_indices_unknown) 3 0 64 1"
    equal "$(of swizzled_contiguous '[.advice, .reason]')" '["measure","20 samples cannot show whether it matters."]'
    equal "$(of streams_indices_unknown '[.advice, .pattern, .vectors]')" '["measure","uniform",3]'
}

@test "only the function that makes the threads uneven is to be rebalanced" {
    even=("$(samples advancing_strided_32 300 0)" "$(samples advancing_strided_32 300 1)")
    capture $MISSES "${even[@]}" "$(samples multiplied_strided_96 100 0)" "$(samples multiplied_strided_96 700 1)"
    equal "$(of multiplied_strided_96 .advice) $(of advancing_strided_32 .advice)" "rebalance soa"
    contains "$(of multiplied_strided_96 .reason)" "1.75 times the mean"
}

@test "a run's lanes are weighed and filtered, and take the place of the code's" {
    address=$(site multiplied_strided_96)
    capture $MISSES "$(samples multiplied_strided_96 500 0)" "$(samples multiplied_strided_96 500 1)" \
        "lanes 1000 10 $address 100 8 64 3" "lanes 1001 4000 $address 100 128 1024 1"
    equal "$(of multiplied_strided_96 '[.pattern, .pattern_from, .contiguous_share, .lines, .vectors, .span]')" \
        '["contiguous","indices",0.75,2.75,200,102280]'
    contains "$(micprof gathers --skid 1)" "contiguous in 75%, strided in 25%"
    contains "$(of multiplied_strided_96 .reason)" "in 75% of executions"
    equal "$(of multiplied_strided_96 '[.stride, .lines]' --tid 1001)" "[128,8]"
    equal "$(of multiplied_strided_96 '[.pattern, .lines]' --time ,0.2)" '["contiguous",1]'
}

@test "text keeps to the sites that ran and to 80 columns, and a gate sees all" {
    capture $MISSES "$(samples multiplied_strided_96 400)" "$(samples streams_indices_unknown 300)"
    script -qec 'stty cols 80; NO_COLOR=1 micprof gathers --skid 1' /dev/null | tr -d '\r' >screen
    (($(wc -L <screen) <= 80))
    contains "$(<screen)" "8 more sites, with no cost"
    contains "$(tr -s ' \n' ' ' <screen)" "Next: $(of streams_indices_unknown .next_step)"
    run -3 micprof gathers --fail-if 'pattern == "contiguous"'
}
