#!/usr/bin/env bash
# What it costs to count a command that does nothing, against perf stat.
# Usage: tests/bench/stat.sh [BUILD [RUNS]]
set -euo pipefail
PATH=$(realpath "${1:-build}")/bin:$PATH
runs=${2:-200}

# row COMMAND...: the mean CPU time and elapsed time, in ms.
row() {
    perf stat -r "$runs" -x, -e task-clock,duration_time -- "$@" -o /dev/null -- true 2>&1 |
        awk -F, -v name="$*" '$3 == "task-clock" { cpu = $1 } $3 == "duration_time" { elapsed = $1 / 1e6 }
            END { printf "%-30s %7.1f %11.1f\n", name, cpu, elapsed }'
}

printf '%-30s %7s %11s\n' COMMAND 'CPU MS' 'ELAPSED MS'
for tool in perf micprof; do
    row "$tool" stat
    row "$tool" stat -e page-faults
done
