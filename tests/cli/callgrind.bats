#!/usr/bin/env bats
# report --format callgrind, as Valgrind's callgrind_annotate reads it.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load pictures

# annotated [OPTION...]: of callgrind.out, without commas. A complaint fails it.
annotated() {
    callgrind_annotate --threshold=100 --show-percs=no "$@" callgrind.out 2>complaints | tr -d ,
    equal "$(<complaints)" ""
}

# The totals that callgrind_annotate adds up from the cost lines alone.
summed() {
    sed -i '/^summary:/d; /^totals:/d' callgrind.out
    annotated --auto=no | awk '/PROGRAM TOTALS \(calculated\)/ { NF -= 3; print }'
}

@test "it holds every event's raw and attributed costs by address, with report's totals" {
    card_run | make_capture micprof.data
    micprof report --format callgrind >callgrind.out
    fills=$(json .total report)
    cycles=$(json .total report -e CPU_CLK_UNHALTED)
    run -0 annotated
    contains "$output" 'Events recorded:  L2_DATA_READ_MISS_MEM_FILL L2_DATA_READ_MISS_MEM_FILL_raw CPU_CLK_UNHALTED CPU_CLK_UNHALTED_raw'
    contains "$output" 'CPU_CLK_UNHALTED (PMU)'
    contains "$output" "[$BINARIES/spmv.mic]"
    grep -E "^ *$fills +$fills +$cycles +$cycles +PROGRAM TOTALS$" <<<"$output"
    grep -x "totals: $fills $fills $cycles $cycles" callgrind.out

    holds 'any(.rows[]; .raw != .attributed)' report --by insn
    equal "$(awk '/^0x/ && $3 + $4 { print $1, $2, $3, $4 }' callgrind.out | sort)" \
        "$(json '.rows[] | select(.raw + .attributed > 0) | "\(.address // "0x0") \(.line // 0) \(.attributed) \(.raw)"' report --by insn | sort)"
    equal "$(summed)" "$fills $fills $cycles $cycles"
}

@test "-e puts its event first, filters apply to all, and the file's name can choose the format" {
    card_run | make_capture micprof.data
    micprof report -e CPU_CLK_UNHALTED --tid 1001 -o callgrind.out
    fills=$(json .total report --tid 1001)
    equal "$(summed)" "5000000 5000000 $fills $fills"
    refuses 2 'leave out --by' micprof report --by thread -o run.callgrind

    micprof report --tid 1 -o callgrind.out
    grep -x 'totals: 0 0 0 0' callgrind.out
}

@test "inlined code keeps its own file and line, and the source is annotated" {
    echo 'static inline void touch(volatile char *at) { *at = 1; }' >touch.h
    printf '%s\n' '#include "touch.h"' 'static _Alignas(4096) volatile char a[300 << 12], b[500 << 12];' 'int main(void) {' \
        '    for (int i = 0; i < 300; i++) touch(a + (i << 12));' \
        '    for (int i = 0; i < 500; i++) b[i << 12] = 1;' '}' >app.c
    gcc -O1 -g app.c -o app
    micprof record -q -e page-faults,cpu-clock -c 1 -- ./app 2>/dev/null
    micprof report -o callgrind.out
    run -0 annotated --show=page_faults
    grep -E '^ *300 +static inline void touch' <<<"$output"
    grep -E '^ *500 +for .* b\[i << 12\] = 1;' <<<"$output"
    grep -E '^ *300 +touch.h:main$' <<<"$output"
    grep -x 'event: cpu_clock_raw : cpu-clock, raw (timer, ns)' callgrind.out
}

@test "loss, an early end and a model are named" {
    micprof record -q --on model -o whole.data -- true
    head -c -1 whole.data >micprof.data
    run -0 --separate-stderr micprof report -o callgrind.out
    contains "$stderr" 'The capture is incomplete'
    contains "$(annotated --auto=no)" 'Warning: The capture is incomplete'
    grep '^event: .*, attributed (a model, not a measurement; incomplete)$' callgrind.out

    # The agent is stopped while a ring of one page overflows.
    # shellcheck disable=SC2016
    micprof record -q -e page-faults -c 1 -m 1 -- sh -c 'kill -STOP $PPID; for i in 1 2 3 4 5 6 7 8 9; do env true; done; kill -CONT $PPID' 2>/dev/null
    micprof report -o callgrind.out 2>/dev/null
    holds '.lost > 0' report
    contains "$(grep ^event: callgrind.out | tr -d ,)" "(software; $(json .lost report) samples lost)"
    contains "$(annotated --auto=no)" 'were lost and are in no figure here'
}

@test "names stay text, whatever they hold" {
    record_hostile
    name=$'(1) x\ntotals: 9\nfn=(2)\r'
    objcopy --redefine-sym "main=$name" plain "$name"
    # shellcheck disable=SC2016
    micprof record -q -e page-faults -c 1 -- sh -c '"./$0"; "./$1"' "$HOSTILE" "$name"
    micprof report -o callgrind.out
    run -1 grep -aP '[\x00-\x09\x0b-\x1f]' callgrind.out
    equal "$(grep -c ^totals: callgrind.out)" 1
    total=$(json .total report)
    equal "$(summed)" "$total $total"
    run -0 annotated --auto=no
    contains "$output" ':(1) x\x0atotals: 9\x0afn=(2)\x0d ['
    contains "$output" '\x1b[2J\x9b\u202e'
}
