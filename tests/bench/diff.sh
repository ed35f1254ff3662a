#!/usr/bin/env bash
# How often `micprof diff` reports a change between equal runs, and how often it finds 20% more work
# in a loop. Usage: tests/bench/diff.sh [BUILD [PAIRS [FOLDER]]]
# A FOLDER keeps the recordings, and a later call reads them again.
kept=${3:+$(realpath -m "$3")}
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
pairs=${2:-20}
[[ -z $kept ]] || { mkdir -p "$kept" && cd "$kept"; }

# measure NAME SIZE RECORD_ARGUMENT...: {} stands for the amount of work, a multiple of 5.
measure() {
    local name=$1 size=$2 pair run alarms=0 found=0 at_site=0 worst=0
    for ((pair = 1; pair <= pairs; pair++)); do
        for run in "a $size" "b $size" "more $((size * 6 / 5))"; do
            local file=$name.$pair.${run% *} arguments=("${@:3}")
            [[ -e $file ]] || micprof record -q -o "$file" "${arguments[@]//'{}'/${run#* }}" >/dev/null
        done
        read -r alarm change < <(micprof diff "$name.$pair".{a,b} --format json 2>/dev/null |
            jq -r '"\(if .changed then 1 else 0 end) \(.total_change * 100 | fabs | round)"')
        # It is found if the total, or the dearest site, is called worse.
        read -r site either < <(micprof diff "$name.$pair".{b,more} --format json 2>/dev/null |
            jq -r '(.rows | max_by(.before).worse) as $site | [$site, $site or .total_worse]
                | map(if . then 1 else 0 end) | @tsv')
        ((alarms += alarm, found += either, at_site += site, worst = change > worst ? change : worst)) || true
    done
    printf '%-16s %12s %14s %14s %17s%%\n' "$name" "$alarms/$pairs" "$found/$pairs" "$at_site/$pairs" "$worst"
}

printf '%-16s %12s %14s %14s %18s\n' "" "false alarms" "found" "at its site" "largest equal gap"
measure faults-exact 5000 -e page-faults -c 1 -- crew 4000 1 {}
measure faults-sampled 50000 -e page-faults -c 101 -- crew 40000 1 {}
measure model-spmv 5 --on model -- micprof-kernel spmv --threads 8 --size 16K --footprint 8M --repeat {}
for kernel in spmv gather pair force stream; do
    passes=$(micprof-kernel "$kernel" | sed -E 's/.* ([0-9]+) passes.*/\1/')
    measure "timer-$kernel" $(((passes + 4) / 5 * 5)) -e cpu-clock -- micprof-kernel "$kernel" --repeat {}
done
