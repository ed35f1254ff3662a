#!/usr/bin/env bash
# What a full card costs the link and the agent: 244 CPUs x 2 events x 1 kHz on the scripted kernel.
# Usage: tests/bench/card.sh [BUILD [SECONDS]], after `make test-programs`.
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
MICPROF_BUILD=$build
seconds=${2:-60}
# shellcheck source=../card_kernel/card.bash
source "$root/tests/card_kernel/card.bash"

record_kernels kernels
micprof record -q -e cpu-clock -F 10000 -o compiler -- \
    gcc -O2 -D_GNU_SOURCE -I"$root" -c "$root"/kernels/*.c -fopenmp

row() {
    printf '%-9s %9s %9s %5s %6s %15s %13s\n' "$@"
}

each_sample() {
    truth "($1) / (.samples | add) * 100 | round / 100"
}

row replay addresses samples lost bytes "without images" instructions
for recording in kernels compiler; do
    instructions=$(agent_instructions full_card "$seconds" "$recording")
    row "$recording" "$(grep -c '^at' card.scenario)" "$(truth '.samples | add')" \
        "$(micprof report --by cpu --format json | jq .lost)" "$(each_sample .link_bytes)" \
        "$(each_sample '.link_bytes - .file_bytes')" "$(each_sample "$instructions")"
done
