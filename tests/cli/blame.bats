#!/usr/bin/env bats
# Blame and annotate, on a card's code with counts that are worked out on paper.

load common

CARD=$BINARIES/spmv.mic
FOUNDING=("$ROOT/tests/tables/founding.csv" --binary "$CARD")
FILLS=L2_DATA_READ_MISS_MEM_FILL

# at LABEL [OFFSET]
at() {
    printf '0x%x' $(($(address_of "$1" "$CARD") + ${2:-0}))
}

# table EVENT (ADDRESS SAMPLES)...: writes t.csv, at 1,000 events a sample.
table() {
    echo "address,$1,Hardware Event Sample Count:$1" >t.csv
    shift
    while (($#)); do
        echo "$1,$(($2 * 1000)),$2" >>t.csv
        shift 2
    done
}

# The events that t.csv's report puts on an address.
blamed() {
    json "[.rows[] | select(.address == \"$1\") | .attributed] | add // 0" report t.csv --binary "$CARD" "${@:2}"
}

# capture LINE...: a capture of the card's fills and code misses.
capture() {
    printf '%s\n' "event $FILLS 1000" "event CODE_CACHE_MISS 0" "image $CARD" "$@" | make_capture micprof.data
}

@test "the founding case puts every fill on the gather loop, and keeps the raw view" {
    equal "$(json '[.rows[] | [.kind, .address, .line, .raw, .attributed, .ambiguous]]' report "${FOUNDING[@]}")" \
        "[[\"gather\",\"$(at gathering)\",367,0,1600000,false],[\"other\",\"$(at shuffling)\",368,1600000,0,false]]"
    holds '.gather_share == 1 and .promoted_ceiling == 20000 and .rows[0].promoted_ceiling == 20000' \
        report "${FOUNDING[@]}"
    printf 'address,count\n%s,1600000\n' "$(at shuffling)" >t.csv
    equal "$(blamed "$(at gathering)")" 1600000
}

@test "a report quotes the lines of the rows that it shows, and no others" {
    seq -f 'statement%g;' 500 >spmv.c
    table $FILLS "$(at shuffling)" 9000 "$(at far_shuffling)" 1 "$(at top)" 2
    run -0 micprof report t.csv --binary "$CARD" --top 2 --skid 2
    equal "$(grep -o 'statement[0-9]*' <<<"$output" | xargs)" "statement367 statement368"
}

@test "annotate explains the founding case, as the README shows" {
    run -0 micprof annotate "${FOUNDING[0]}" "$(at shuffling)" --binary "$CARD"
    contains "$output" "It reads no memory"
    contains "$output" "It uses zmm26 from the gather 2 instructions earlier, at spmv.c:367"
    contains "$output" "takes these 1,600,000 fills; at most 20,000 can be promoted code reads"
    contains "$(xargs <"$ROOT/README.md" -d '\n')" "$(grep '^It uses' <<<"$output")"
    contains "$(<"$ROOT/README.md")" "$(sed -n '/ EVENTS /,/| vpshufd/p' <<<"$output")"
}

@test "with heavy code misses and no load in reach, no gather is blamed" {
    printf 'address,%s,CODE_CACHE_MISS\n%s,1600000,5000000\n' "$FILLS" "$(at far_shuffling)" >t.csv
    holds '.gather_share == 0 and .unresolved_share == 1 and .promoted_ceiling == 1600000
        and .rows[0].kind == "unresolved" and .rows[0].function == "far_shuffle"' report t.csv --binary "$CARD"
    contains "$(micprof annotate t.csv "$(at far_shuffling)" --binary "$CARD")" "No cause is in reach"
}

@test "a streaming load beside a cached gather is blamed on the load" {
    table $FILLS "$(at filling)" 1000 "$(at gathering)" 1000 "$(at gathering 7)" 1000
    equal "$(blamed "$(at top)")" 3000000
    equal "$(blamed "$(at gathering)")" 0
    contains "$(json .skid report t.csv --binary "$CARD")" "1 to 3 instructions"
}

@test "blame crosses calls and returns" {
    table $FILLS "$(at callee)" 300 "$(at returned)" 700 "$(at gathering)" 100
    equal "$(blamed "$(at before_call)")" 300000
    equal "$(blamed "$(at before_return)")" 700000
}

@test "blame crosses the return of a function that many places jump to" {
    gcc -nostdlib -static -x assembler -o jumps - <<'END'
.globl _start
_start: mov (%rdi), %rax
        nop
hot:    .rept 100
        jz shared
        .endr
        ud2
caller: call shared
back:   ud2
shared: mov (%rsi), %rdx
        ret
.size _start, caller - _start
.size caller, shared - caller
END
    table $FILLS "$(address_of hot jumps)" 900 "$(address_of back jumps)" 100
    equal "$(json '[.rows[] | select(.attributed > 0) | [.function, .kind, .attributed]]' \
        report t.csv --binary jumps --skid 2)" '[["_start","load",900000],["shared","load",100000]]'
}

@test "a write miss is blamed on a store, and a read miss on a load" {
    table L2_DATA_WRITE_MISS_MEM_FILL "$(at stored)" 100
    equal "$(blamed "$(at storing)")" 100000
    table $FILLS "$(at stored)" 100
    equal "$(blamed "$(at storing 3)")" 100000
}

@test "two loads that the samples cannot tell apart are marked, and their intervals span both" {
    table $FILLS "$(at sum_of_twins)" 5000
    holds "[.rows[] | select(.kind == \"load\")] | length == 2
        and all(.ambiguous and .low == 0 and .high > 4500000)
        and .[0].confused_with == .[1].address" report t.csv --binary "$CARD"
    contains "$(micprof report t.csv --binary "$CARD")" "also fit another cause"
}

@test "a gather is found through a call that stands before its reader" {
    table $FILLS "$(at shuffling_after_call)" 500
    equal "$(blamed "$(at gathering_before_call)")" 500000
}

@test "more samples on one address settle nothing between skids that fit alike" {
    for samples in 16 1600000; do
        table $FILLS "$(at shuffling_after_load)" $samples
        holds '[.rows[] | select(.ambiguous and .low == 0) | .kind] == ["gather", "load"]' report t.csv --binary "$CARD"
    done
}

@test "a lone landing is not pinned on a load that is far back" {
    table $FILLS "$(at past_reach)" 5000
    holds '.unresolved_share == 1' report t.csv --binary "$CARD"
}

@test "samples with no cause leave the other sites' intervals narrow" {
    table $FILLS "$(at shuffling)" 16000 "$(at far_shuffling)" 16000
    holds '.rows[] | select(.kind == "gather") | .low > 15000000 and .high < 17000000' report t.csv --binary "$CARD"
}

@test "a cut list keeps the row where most samples landed" {
    table $FILLS "$(at shuffling)" 900 "$(at callee)" 300 "$(at returned)" 200
    contains "$(micprof report t.csv --binary "$CARD" --top 2)" "$(at shuffling)"
}

@test "a known skid settles what the samples leave open" {
    table $FILLS "$(at second_twin 3)" 500
    holds '.rows | any(.ambiguous)' report t.csv --binary "$CARD"
    equal "$(blamed "$(at first_twin)" --skid 2)" 500000
    holds '.skid_is_fitted == false and (.rows | all(.ambiguous | not))' report t.csv --binary "$CARD" --skid 2
    refuses 2 "--skid takes" micprof report t.csv --binary "$CARD" --skid 3-1
}

@test "cycle samples say which way into a join is taken" {
    for way in left right; do
        busy=${way}_busy
        printf '%s\n' "event $FILLS 1000" "event CPU_CLK_UNHALTED 1000" "image $CARD" \
            "samples 0 1 1 $(at joined) 1000 0 1" "samples 1 1 1 $(at "$busy") 1000 0 1" | make_capture micprof.data
        load=$([[ $way == left ]] && at left || at right_load)
        holds ".rows[0] | .address == \"$load\" and .share > 0.99" report --skid 2
    done
}

@test "blame gives the same bytes each time, and conserves every thread's total" {
    capture "samples 0 11 1 $(at shuffling) 333 0 1" "samples 0 12 5 $(at sum_of_twins) 77 0 1" \
        "samples 0 12 5 $(at gathering 7) 41 0 1" "samples 0 13 9 $(at far_shuffling) 5 0 1"
    equal "$(micprof report --format json)" "$(micprof report --format json)"
    for view in site insn line function; do
        equal "$(json '.rows | map(.attributed) | add' report --by "$view")" 456000
        equal "$(json '.rows | map(.attributed) | add' report --by "$view" --tid 12)" 118000
    done
    equal "$(json .skid report --tid 13)" "$(json .skid report)"
}

@test "the ceiling on promoted fills is taken core by core, for the run and for each site" {
    # Core 0 (CPUs 1-4) has few code misses, core 1 more than its fills, and core 2 no fills.
    capture "samples 0 11 1 $(at shuffling) 100 0 1" "total 1 1 300" "total 1 2 400" \
        "samples 0 12 5 $(at shuffling) 2 0 1" "samples 0 12 5 $(at sum_of_twins) 3 0 1" "total 1 6 90000" \
        "total 1 9 50000"
    holds '.promoted_ceiling == 5700 and .code_misses == 140700' report
    holds '.rows[0] | .kind == "gather" and .promoted_ceiling == 2700' report
    equal "$(json '[.rows[0:3][].promoted_ceiling]' report --by core)" '[700,5000,0]'
    contains "$(micprof report)" "At most 5,700 fills (5.4%) can be promoted code reads, assuming"
}

@test "a code-miss counter that read 0, never ran or was not recorded gives no ceiling" {
    samples="samples 0 11 1 $(at shuffling) 100 0 1"
    capture "$samples"
    holds '.promoted_ceiling == null and .rows[0].promoted_ceiling == null' report
    contains "$(micprof report)" "no ceiling on promoted code reads: CODE_CACHE_MISS read 0"
    capture "$samples" "running 1 0 1000"
    contains "$(micprof report)" "never got a counter"
    printf '%s\n' "event $FILLS 1000" "image $CARD" "$samples" | make_capture micprof.data
    contains "$(micprof report)" "was not recorded. Record with --group fills"
}

@test "code misses are reported by cache line, and stay where they landed" {
    table CODE_CACHE_MISS "$(at filling)" 10 "$(at shuffling)" 20 "$(at far_shuffling)" 5
    equal "$(json '[.rows[] | [.address, .raw, .attributed]]' report t.csv --binary "$CARD")" \
        "$(printf '[["%s",30000,30000],["0x%x",5000,5000]]' "$(at top)" $(($(at far_shuffling) & ~63)))"
}

@test "the promoted and code groups sample their events on a card" {
    micprof record -q --agent "$AGENTS/CARD" --group promoted -c 11 -- relay 5000
    holds '.samples > 400 and .promoted_ceiling > 4000' report
    holds '.samples > 400' report -e CODE_CACHE_MISS --by thread
    micprof record -q --agent "$AGENTS/CARD" --group code -c 11 -- relay 5000
    holds '.event == "L2_CODE_READ_MISS_MEM_FILL" and .samples > 0' report --by core
}

@test "data in a cache line with code is pointed out, and its twin's is not" {
    micprof record -q -e cpu-clock -- micprof-kernel inline --repeat 20
    holds '.data_in_code_lines > 0' report
    contains "$(micprof report)" "shares a cache line with code"
    micprof record -q -e cpu-clock -- micprof-kernel outline --repeat 20
    holds '.data_in_code_lines == 0 and .samples > 0' report
}

@test "annotate shows source, k1om code, loops and sites, raw beside attributed" {
    { yes '' | head -n 366; echo '    v = x[column[k]];'; } >spmv.c
    run -0 micprof annotate "${FOUNDING[0]}" spmv --binary "$CARD"
    contains "$output" "v = x[column[k]];"
    grep -qE "^ *800,000 +gather +$(at gathering) +\| vgatherdpd" <<<"$output"
    grep -qE "^ +1,600,000 +$(at shuffling) +\| vpshufd" <<<"$output"
    holds '.rows | length == 11 and (map(.attributed) | add) == 1600000 and .[10].loop_depth == 0
        and (.[2:6] | all(.loop_depth == 1 and .site == "'"$(at gathering)"'"))' annotate "${FOUNDING[@]}"
}

@test "annotate takes a function with its OpenMP regions, or says what it has" {
    micprof record -q -e page-faults -c 1 -- micprof-kernel stream --repeat 1
    contains "$(micprof annotate set_up)" "set_up._omp_fn.0, in micprof-kernel:"
    refuses 1 "no function named 'absent' has samples; the dearest are" micprof annotate absent
    refuses 1 "no function named 'Vector::operator/' has samples" micprof annotate Vector::operator/
    refuses 1 "not in the code of any sampled image" micprof annotate 0x7
    refuses 1 "no instruction of spmv.mic starts at" micprof annotate "${FOUNDING[0]}" "$(at top 1)" --binary "$CARD"
    refuses 2 "is no address" micprof annotate 0xzz
}

@test "the benchmark's own tests pass" {
    python3 -B -m unittest discover -s "$ROOT/tests/bench/blame"
}
