#!/usr/bin/env bash
# The HTML report of 244 threads and 10 million samples: its size, and how long it takes to write,
# to draw and to filter. It is the hardest case, since every thread has a random number of samples
# on each of 60 sites in each of 100 time bins. Usage: tests/bench/html.sh [BUILD [EVENTS]], after
# `make test-programs`; the events, 1 or 2, share the samples.
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
# shellcheck source=tests/bench/landings.bash
source "$root/tests/bench/landings.bash"
events=${2:-1}
image=$build/bin/micprof-kernel

landings_in "$image" >landings
{
    printf 'event %s 10007\n' L2_DATA_READ_MISS_MEM_FILL L2_DATA_READ_MISS_CACHE_FILL | head -n "$events"
    echo "image $image"
    awk -v events="$events" '{ landings[NR] = $1 } END {
        srand(1)
        most = 2 * 1e7 / (events * 100 * 244 * NR)
        for (event = 0; event < events; event++) for (bin = 0; bin < 100; bin++)
            for (cpu = 0; cpu < 244; cpu++) for (site = 1; site <= NR; site++)
                print "samples", event, 1000 + cpu, cpu, landings[site], int(rand() * most + 0.52), bin * 5000, 300
    }' landings
} | make_capture micprof.data

micprof report --format json | jq -r '.headings[1]'
TIMEFORMAT='written in %U s of CPU time'
time micprof report --source-dir "$root" -o report.html
echo "file: $(stat -c %s report.html) bytes"
NODE_PATH=$build/node/node_modules node "$root/tests/bench/html.cjs" report.html
