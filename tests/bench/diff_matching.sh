#!/usr/bin/env bash
# How well `micprof diff` pairs lines across a rebuild. Each program of the blame benchmark is
# renamed, gets comment lines at random, and is compiled with other flags. Counts the lines with 1%
# or more of the time before. Usage: tests/bench/diff_matching.sh [BUILD]
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
programs=$root/tests/bench/blame/programs

# profile NAME SOURCE FLAGS
profile() {
    # shellcheck disable=SC2086 # there are several flags
    gcc -g $3 -I "$programs" "$2" -lm -o "$1"
    micprof record -q -e cpu-clock -F 10000 -o "$1.data" -- "./$1" >/dev/null
}

for source in "$programs"/*.c; do
    awk 'BEGIN { srand(1) }
        { for (n = rand() < 0.15 ? 1 + int(3 * rand()) : 0; n; n--) { print "/* */"; added++ }
          print; print NR + added >"new-lines" }' "$source" >edited.c
    profile before "$source" -O2
    for flags in -O2 "-O3 -funroll-loops -ffast-math -march=haswell"; do
        profile after edited.c "$flags"
        micprof diff before.data after.data --format json 2>/dev/null |
            jq -r --slurpfile truth new-lines --arg flags "${flags%% *}" '.total_before as $total
                | .rows[] | select(.before >= $total / 100 and .line_before and (.file | endswith(".c")))
                | $flags + " " + if .line == $truth[.line_before - 1] then "right"
                    elif .gone and .line == .line_before then "unmatched" else "wrong" end'
    done
done | sort | uniq -c
