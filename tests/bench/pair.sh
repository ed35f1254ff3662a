#!/usr/bin/env bash
# Two gathers back to back: how much of their timer samples goes to the one that misses the cache,
# under micprof and under perf. Usage: tests/bench/pair.sh [BUILD]
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
missing_lines=$(grep -n 'missing = vec_gather' "$root/kernels/loops/pair_loop.c" | cut -d : -f 1 | jq -sc .)

# Percentages of the missing gather, the cached one, and the rest, from lines of "address weight".
split_of() {
    awk -v missing="$missing" -v cached="$cached" '
        { sum[$1 == missing ? 1 : $1 == cached ? 2 : 3] += $2; all += $2 }
        END { for (i = 1; i <= 3; i++) printf " %7.1f", 100 * sum[i] / all }'
}

printf '%-14s %23s  %23s\n' "" micprof perf
printf '%-14s%s %s\n' "form, first" " missing  cached    rest" " missing  cached    rest"
for isa in avx2 avx512; do
    for first in large small; do
        workload=(micprof-kernel pair --isa "$isa" --first "$first" --repeat 150)
        micprof record -q -e cpu-clock -- "${workload[@]}" >/dev/null
        micprof report --format json | jq '[.rows[] | select(.function == "pair_'"$isa"'")]' >sites
        missing=$(jq -r "map(select(.kind == \"gather\" and ([.line] | inside($missing_lines))))[0].address" sites)
        cached=$(jq -r "map(select(.kind == \"gather\" and .address != \"$missing\"))[0].address" sites)
        perf record -q -e cpu-clock:u -F 1000 -- "${workload[@]}" >/dev/null
        printf '%-14s%s %s\n' "$isa, $first" \
            "$(jq -r '.[] | "\(.address) \(.attributed)"' sites | split_of)" \
            "$(perf annotate --stdio -n -s "pair_$isa" | awk '$2 == ":" && $3 ~ /^[0-9a-f]+:$/ { print "0x" substr($3, 1, length($3) - 1), $1 }' | split_of)"
    done
done
