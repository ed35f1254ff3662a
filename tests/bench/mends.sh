#!/usr/bin/env bash
# For each piece of advice: what micprof says of the slow and of the mended form, and what
# `micprof diff` measures between them. Needs a quiet machine. Usage: tests/bench/mends.sh [BUILD]
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
export OMP_WAIT_POLICY=passive

advice() {
    micprof gathers "$1" --format json 2>/dev/null | jq -r '.rows[0].advice'
}

# compare OPTION KERNEL_ARGUMENT...: three runs of each form, in turns.
compare() {
    local run change filter=()
    for run in 1 2 3; do
        micprof record -q -e cpu-clock --indices -o "slow.$run" -- micprof-kernel "${@:2}" >/dev/null
        micprof record -q -e cpu-clock --indices -o "mended.$run" -- micprof-kernel "${@:2}" "$1" &>/dev/null
    done
    # Rebalancing moves work, so it shows on the busiest CPU and not in the sum.
    [[ $1 != --mend=rebalance ]] ||
        filter=(-C "$(micprof report slow.1 --by cpu --format json 2>/dev/null | jq '.rows | max_by(.raw).cpu')")
    change=$(micprof diff slow.[123] --vs mended.[123] "${filter[@]}" --format json 2>/dev/null |
        jq -r '"\(.total_change * 100 | round)% \(if .total_better then "better" else "unproven" end)"')
    printf '%-11s %-11s %-13s %s\n' "$(advice slow.3)" "$(advice mended.3)" "$change" "${*:2} [$1]"
}

printf '%-11s %-11s %-13s %s\n' slow mended "total time" kernel
compare --mend=broadcast gather --pattern uniform --footprint 32K --repeat 2000
compare --mend=load gather --pattern contiguous --footprint 32K --repeat 2000
compare --mend=soa particles
compare --mend=compact sparse --repeat 3000
compare --mend=prefetch gather --pattern clustered
compare --mend=reorder gather
compare --pages=huge gather --footprint 1G --size 8M --pages small
compare --mend=rebalance spmv --imbalance 20 --size 4K --row-entries 1K --footprint 32K --repeat 400
