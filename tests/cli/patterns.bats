#!/usr/bin/env bats
# The patterns that a binary gives by itself.

load common

# Each function's name ends in its pattern, and for a stride in that too.
names_tell() {
    # shellcheck disable=SC2016 # jq's variable
    equal "$(json '[.rows[] | select(.function | test("^_start|_mask") | not)
        | ("_" + .pattern + (.stride | if . then "_\(.)" | sub("-"; "minus") else "" end)) as $found
        | select(.function | endswith($found) | not) | .function + " is " + $found]' gathers "$1")" "[]"
    holds ".rows | map(.function) | unique | length >= $2" gathers "$1"
}

# row FUNCTION FILTER
row() {
    json ".rows[] | select(.function == \"$1\") | $2" gathers "$BINARIES/indices"
}

@test "an index is followed to a constant, or else is unknown" {
    names_tell "$BINARIES/indices" 24
    equal "$(row loaded_unknown '[.lines, .pattern_from, .advice]')" "[null,null,null]"
}

@test "KNC's swizzles, broadcasts and masks are followed" {
    names_tell "$BINARIES/knc-indices" 10
    holds '.rows | all(.lanes == 8 and (.pattern == "unknown" or .active_lanes == 8))' gathers "$BINARIES/knc-indices"
}

@test "what gcc and clang emit is followed" {
    for file in strides-{gcc,clang}-skylake{,-avx512}; do
        names_tell "$BINARIES/$file" 3
    done
}

@test "lines are the mean over the base's alignments, for the lanes that may be active" {
    # The last element starts 72, 168 and 180 bytes after the first.
    equal "$(row constant_strided_24 '[.lines == 1 + 72 / 64, .active_lanes]')" "[true,4]"
    equal "$(row half_mask '[.lines == 1 + 168 / 64, .stride, .active_lanes, .lanes]')" "[true,12,8,16]"
    equal "$(row open_mask '[.lines == 1 + 180 / 64, .active_lanes]')" "[true,null]"
    equal "$(row open_mask_uneven .pattern)" unknown
}

@test "a binary's listing counts its patterns, and gives the step for each" {
    run -0 micprof gathers "$BINARIES/knc-indices"
    contains "$output" "pattern of 6 of the 10 sites: 1 contiguous, 4 strided, 1 clustered."
    contains "$output" "strided -32 B"
    equal "$(grep -c 'Next: ' <<<"$output")" 2
    equal "$(row falling_strided_minus8 .advice)$(row broadcast_uniform .advice)" loadbroadcast
}

@test "--fail-if gates on a binary's patterns" {
    run -3 micprof gathers "$BINARIES/indices" --fail-if 'pattern == "strided" && stride > 24'
    run -0 micprof gathers "$BINARIES/indices" --fail-if 'pattern == "strided" && stride > 40'
}

@test "a gate on a misspelt pattern or advice is refused" {
    gate() { micprof gathers "$BINARIES/indices" --fail-if "$1"; }
    refuses 2 "pattern is never 'stride', but one of: uniform," gate 'pattern == "random" || pattern=="stride"'
    refuses 2 "advice is never 'huge_pages'" gate "advice != 'huge_pages'"
    refuses 2 "pattern is never 'stride'" gate 'kind == "gather" && "stride" == pattern'
    run -0 gate '"reorder" == advice && "model" == pattern_from'
    run -0 gate 'advice == "reorder" && pattern == "unknown" && pattern_from == "model"'
}

@test "every stride that is claimed of random code is what the code does" {
    needs_cpu_feature avx512dq
    "$ROOT/tests/tools/random_indices.py" 1 1500 >random.c
    gcc -fwrapv random.c -o random
    ./random | sort -u >seen
    # JSON rounds longer strides.
    json '.rows[] | {function, stride: ({uniform: 0, contiguous: 4}[.pattern] // .stride // empty)}
        | select(.stride | fabs < 1e9) | "\(.function) \(.stride)"' gathers random | sort >claimed
    (($(wc -l <claimed) > 600))
    equal "$(join claimed seen | awk '$2 != $3')" ""
}
