#!/usr/bin/env bash
# The class and the lines that known patterns get, with and without masks, beside the lines worked
# out for them. Usage: tests/bench/patterns.sh [BUILD]
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"

# measure NAME LANES FORM SIZE PASSES RECORD_OPTION...
measure() {
    local used pattern
    for used in 100 75 50; do
        for pattern in uniform contiguous strided clustered random; do
            micprof record -q "${@:6}" -- micprof-kernel sparse --pattern $pattern --used $used \
                --footprint 1M --isa "$3" --size "$4" --repeat "$5" >/dev/null
            # A line is touched unless every lane misses it.
            micprof gathers --format json 2>/dev/null | jq -r --arg name "$1" --arg given $pattern \
                --argjson n "$2" --argjson used $used '($used / 100) as $p | .rows[0]
                | ({strided: ($n * $p), random: ($n * $p), clustered: (2 - 2 * pow(1 - $p / 2; $n))}[$given]
                    // (1 - pow(1 - $p; $n))) as $lines
                | [$name, $used, $given, .pattern, .vectors, .lines, $lines, 100 * (.lines / $lines - 1)] | @tsv' |
                xargs printf '%-8s %4s%%  %-11s %-11s %8s %6.2f %8.2f %+6.1f%%\n'
        done
    done
}

printf '%-8s %5s  %-11s %-11s %8s %6s %8s %7s\n' source used given found vectors lines expected error
measure model 4 avx2 1M 1 --on model
measure avx2 4 avx2 32M 600 --indices -e cpu-clock
if grep -qw avx512f /proc/cpuinfo; then
    measure avx512 8 avx512 32M 600 --indices -e cpu-clock
fi
