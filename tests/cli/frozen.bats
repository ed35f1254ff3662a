#!/usr/bin/env bats
# The captures in tests/frozen: as they are, cut, and with bits flipped. SEED chooses where.
# shellcheck disable=SC2016,SC2086 # jq has variables, and a view is several words

load common

FROZEN=$ROOT/tests/frozen
VIEWS=("report --by "{site,insn,line,function,thread,cpu,core,rank} "heatmap --by "{core,time,site} annotate gathers)

# One line for each view: its name, its facts, and its rows that are not empty.
figures() {
    local view
    for view in "${VIEWS[@]/%/ card.data}" "report card.data -e HWP_L2MISS" "report card.data --time 0.1,0.7" \
        {report,"report --by rank",annotate,gathers}" lanes.data" "diff card.data card.data"; do
        printf '{"view": "%s", "result": %s}\n' "$view" "$(cd "$FROZEN" && micprof $view --format json 2>/dev/null)"
    done | jq -c '.result.rows |= map(select(.value != 0))
        | walk(if type == "object" then with_entries(select(.value | [.. | strings | select(length > 40)] == [])) else . end)'
}

@test "every view of a version 1 capture keeps its figures" {
    figures >now
    [[ -z ${REFREEZE:-} ]] || cp now "$FROZEN/figures.jsonl"
    run -0 jq -nr --slurpfile frozen "$FROZEN/figures.jsonl" --slurpfile now now '
        def same($a; $b): $a == $b or ([$a, $b | numbers] | length == 2 and (.[0] - .[1] | fabs) < 1e-6);
        $frozen | to_entries[] | .value as $old | $now[.key] as $new
        | (($old | paths(type != "object" and type != "array")), ["result", "rows", ($old.result.rows | length)]) as $path
        | select(same($old | getpath($path); $new | getpath($path)) | not)
        | "\($old.view): \($path[1:]) was \($old | getpath($path)), and is \($new | getpath($path))"'
    equal "$output" ""
    equal "$(jq -s 'map(select(.result.rows != [])) | length' "$FROZEN/figures.jsonl")" "$(wc -l <now)"
}

@test "a capture of a newer version gets a clear message" {
    { printf 'MICPROF\n\x02\0\0\0\xbb\x3d\xc3\x13' && tail -c +17 "$FROZEN/card.data"; } >newer.data
    for command in report annotate heatmap gathers "diff newer.data"; do
        refuses 1 "newer.data: the capture has format version 2, and this micprof reads up to 1: use a newer micprof" \
            micprof $command newer.data
    done
}

# flip OFFSET BIT: makes micprof.data of the card's capture.
flip() {
    local byte
    byte=$(od -An -tu1 -j "$1" -N 1 "$FROZEN/card.data")
    cat "$FROZEN/card.data" >micprof.data
    printf %b "\\x$(printf %x $((byte ^ 1 << $2)))" | dd of=micprof.data bs=1 seek="$1" conv=notrunc status=none
}

# "type offset size" of the first frame of each type.
first_frames() {
    od -An -v -tu1 -w1 "$FROZEN/card.data" | awk '{ byte[NR - 1] = $1 } END {
        for (at = 16; at < NR; at += 12 + size) {
            size = byte[at + 1] + 256 * byte[at + 2]
            if (!seen[byte[at]]++) print byte[at], at, size
        } }'
}

@test "a flipped bit costs one frame, which is named, and each sample is shown or counted" {
    local held=([1]="description of the run" "time of the start" "lifetimes of threads" "name of a binary"
        "part of a binary" "checksum of a binary" "samples. That cost this event" "record of loss"
        "counter's total" "end of the run" [12]="a notice")
    local type offset size all
    RANDOM=${SEED:-1}
    all=$(json '.samples' report "$FROZEN/card.data")
    while read -r type offset size; do
        flip $((offset + 12 + RANDOM % size)) $((RANDOM % 8))
        holds "(.complete | not) and any(.warnings[]; contains(\"damaged: $((size + 12)) bytes\") and contains(\"${held[type]}\"))
            and .samples + ([.warnings[] | capture(\"this event (?<n>[0-9]+)\").n | tonumber] | add) == $all and .running_share < 0.7" report
    done < <(first_frames)
    equal "$(first_frames | wc -l)" ${#held[@]}
}

@test "damage to the header costs nothing but a warning" {
    for offset in 0 8 15 17; do
        flip $offset 1
        holds 'any(.warnings[]; contains("damaged"))' report
        equal "$(json .rows report)" "$(json .rows report "$FROZEN/card.data")"
    done
}

@test "every view tells of a flip or a cut, wherever it falls" {
    local size view
    RANDOM=${SEED:-1}
    size=$(stat -c %s "$FROZEN/card.data")
    for view in "${VIEWS[@]}" "report --format "{html,csv,callgrind} "diff $FROZEN/card.data"; do
        flip $((size / 2 + RANDOM % (size / 2))) $((RANDOM % 8))
        run micprof $view micprof.data
        [[ $status == 0 || $status$view == 1annotate ]] # which needs the code
        contains "$output" "he capture is damaged"
        head -c $((size / 2 + RANDOM % (size / 2))) "$FROZEN/card.data" >micprof.data
        run micprof $view micprof.data
        [[ $status == 0 || $status$view == 1annotate ]] # which needs the code
        contains "$output" "he capture is incomplete"
    done
}

@test "a capture that is cut before its totals is still scaled, and says by what" {
    head -c "$(first_frames | awk '$1 == 9 { print $2 }')" "$FROZEN/card.data" >micprof.data
    holds '.running_share == 0.5 and any(.warnings[]; contains("an estimated 50.0% of the time"))' report
}

@test "a capture that is cut before it says anything is named as such" {
    for size in 3 12 40; do
        head -c $size "$FROZEN/card.data" >micprof.data
        refuses 1 "the capture is cut off inside its" micprof report
    done
}
