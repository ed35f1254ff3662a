#!/usr/bin/env bash
# CPU time and memory for merging the captures of many cards, each with 244 threads of 1,000 samples
# on 40 addresses. Usage: tests/bench/ranks.sh [BUILD [RANKS]]
set -euo pipefail
build=$(realpath "${1:-build}")
ranks=${2:-64}
PATH=$build/bin:$build/tests/tools:$PATH
image=$build/tests/binaries/spmv.mic
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

start=$(($(micprof gathers "$image" --format json | jq -r '.rows[0].address')))
for ((rank = 0; rank < ranks; rank++)); do
    {
        printf '%s\n' "event L2_DATA_READ_MISS_MEM_FILL 10007" "rank $rank $ranks 1" \
            "host node$rank-mic0" "agent 60" "image $image"
        awk -v start="$start" 'BEGIN { for (cpu = 0; cpu < 244; cpu++) for (i = 0; i < 40; i++)
            print "samples 0", 1000 + cpu, cpu, start + i, 25, 1 + 10 * i, 400 }'
    } | make_capture "micprof.r$rank.node$rank-mic0.data"
done

for command in report "report --by "{thread,core,rank} heatmap "heatmap --by "{time,site}; do
    # shellcheck disable=SC2086 # some have options
    python3 -c 'import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
command = " ".join(sys.argv[2:])
print(f"{command:20} {usage.ru_utime + usage.ru_stime:5.2f} s {usage.ru_maxrss / 1024:5.0f} MB")
sys.exit(status != 0)' micprof $command
done
