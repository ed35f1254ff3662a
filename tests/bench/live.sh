#!/usr/bin/env bash
# What a redraw of `record --live` costs early and late in a long run: 244 threads at 1 kHz for
# 60 s, on 60 sites, with a glance for each 0.4 s. Usage: tests/bench/live.sh [BUILD], after
# `make test-programs`.
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
# shellcheck source=tests/bench/landings.bash
source "$root/tests/bench/landings.bash"
image=$build/bin/micprof-kernel

landings_in "$image" >landings
{
    printf '%s\n' 'event L2_DATA_READ_MISS_MEM_FILL 10007' "image $image"
    awk '{ landings[NR] = $1 } END {
        srand(1)
        for (step = 0; step < 150; step++) for (cpu = 0; cpu < 244; cpu++) for (turn = 0; turn < 20; turn++)
            print "samples 0", 1000 + cpu, cpu, landings[1 + int(rand() * NR)], 20, step * 4000 + turn * 200, 10
    }' landings
} | make_capture micprof.data

micprof report --format json | jq -r '.headings[1]'
follow_capture micprof.data 150 2>costs >/dev/null
for first in 11 71 131; do
    echo "glances $first to $((first + 19)): median $(tail -n "+$first" costs | head -n 20 | sort -n | sed -n 10p) ms of CPU time"
done
