#!/usr/bin/env bash
# What `record --indices` costs on top of a plain recording, and what it reads for that. Plain and
# --indices runs take turns. Needs `make test-programs` and a quiet machine.
# Usage: tests/bench/indices.sh [BUILD] [PAIRS]
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
pairs=${2:-15}

# Each workload prints its speed: two_phases as its only word, and the kernels before their unit.
speed() {
    micprof record -q -e cpu-clock "$@" 2>/dev/null |
        awk '{ for (i = 2; i <= NF; i++) if ($i ~ /^[kMG]$/) $0 = $(i - 1); print $1 }'
}

# A stop is at the gather itself, so that is where it would add samples.
share_on_gathers() {
    micprof report --by insn --format json 2>/dev/null |
        jq '100 * ([.rows[] | select(.kind == "gather") | .raw] | add) / ([.rows[].raw] | add)'
}

# For each site: its vectors, its threads, and its vectors in the half of the run that has fewer.
coverage() {
    list_bursts micprof.data | jq -sc '(map(.seconds) | max / 2) as $half | group_by(.offset) | map({
        vectors: map(.vectors) | add, threads: map(.tid) | unique | length,
        half: [map(select(.seconds <= $half)), map(select(.seconds > $half))]
            | map(map(.vectors) | add // 0) | min,
        lines: ((map(.lines * .vectors * .weight) | add) / (map(.vectors * .weight) | add))})'
}

pair() {
    local plain plain_share
    plain=$(speed -- "$@")
    plain_share=$(share_on_gathers)
    echo "{\"slowdown\": $(jq -n "100 * ($plain / $(speed --indices -- "$@") - 1)"),
        \"plain\": $plain_share, \"indices\": $(share_on_gathers), \"sites\": $(coverage)}"
}

measure() {
    for ((i = 0; i < pairs; i++)); do pair "${@:2}"; done | jq -rs --arg name "$1" '
        def at(q): sort | .[q * (length - 1) | round];
        def least(f): map(.sites | map(f) | min) | min;
        [$name, (map(.slowdown) | at(0.5), at(0.25), at(0.75)), least(.vectors), least(.threads),
         least(.half), (map(.sites[0].lines) | at(0.5)), (map(.plain), map(.indices) | add / length)]
        | @tsv' | awk -F '\t' '{ printf "%-24s %7.1f%% %5.1f to %4.1f %8d %8d %7d %6.2f %8.1f%% %8.1f%%\n",
            $1, $2, $3, $4, $5, $6, $7, $8, $9, $10 }'
}

printf '%-24s %8s %13s %24s %6s %19s\n' "" slowdown "" "least for a site" "" "samples on gathers"
printf '%-24s %8s %13s %8s %8s %7s %6s %9s %9s\n' workload median quartiles vectors threads "a half" \
    lines plain --indices
measure "two phases, 1 s" two_phases "$(nproc)" 0.5 0.5
measure "two phases, 4 s" two_phases "$(nproc)" 2 2
measure "two gathers, 2 s" micprof-kernel pair --repeat 150
measure "sparse product, 1 s" micprof-kernel spmv

# Speeds are too noisy on a shared machine. Time lost at real-time priority is not.
((EUID == 0)) || exit 0
lost() {
    chrt --fifo 2 micprof record -q -e cpu-clock "$@" -- chrt --fifo 1 stalls 0.8 2>/dev/null
    sleep 1 # for everybody else
}
for ((i = 0; i < pairs; i++)); do
    echo "{\"plain\": $(lost --quiet), \"indices\": $(lost --indices), \"sites\": $(coverage)}"
done | jq -rs 'map([((.indices - .plain) * 100 | round / 100), .sites[0].vectors]) | transpose | map(sort)
    | map("\(.[length / 2 | floor]) (\(first) to \(last))")
    | "\nIn 0.8 s, two threads together lose \(.[0]) % more of the time, for \(.[1]) vectors."'
