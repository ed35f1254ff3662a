#!/usr/bin/env bash
# What a full card costs the link and the agent: 244 CPUs x 2 events x 1 kHz on the scripted kernel.
# Usage: tests/bench/card.sh [BUILD [SECONDS]], after `make test-programs`.
set -euo pipefail
MICPROF_BUILD=$(realpath "${1:-build}")
PATH=$MICPROF_BUILD/bin:$PATH
seconds=${2:-60}
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=../card_kernel/card.bash
source "$root/tests/card_kernel/card.bash"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

record_kernels kernels
micprof record -q -e cpu-clock -F 10000 -o compiler -- \
    gcc -O2 -D_GNU_SOURCE -I"$root" -c "$root"/kernels/*.c -fopenmp

format='%-10s %10s %12s %6s %15s %22s\n'
# shellcheck disable=SC2059
row() { printf "$format" "$@"; }
row replay addresses samples lost "bytes a sample" "instructions a sample"
for recording in kernels compiler; do
    instructions=$(agent_instructions full_card "$seconds" "$recording")
    samples=$(truth '.samples | add')
    row "$recording" "$(grep -c '^at' card.scenario)" "$samples" \
        "$(micprof report --by cpu --format json | jq .lost)" \
        "$(truth ".link_bytes / $samples * 100 | round / 100")" "$((instructions / samples))"
done
