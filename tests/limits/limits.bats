#!/usr/bin/env bats
# Input past the limits of docs/limits.md is refused within 1 GiB of memory and 20 s of CPU time.
# shellcheck disable=SC2030,SC2031 # flood runs within a test
load ../cli/common

capped() (
    ulimit -d $((1 << 20)) -t 20
    exec micprof "$@"
)

@test "embedded files unpack to no more than the limit" {
    make_bomb zeroes 6 micprof.data
    (($(stat -c %s micprof.data) < 100000))
    run -0 capped report
    contains "$output" "it unpacks to over 64 times its stored size and 256 MiB more"
}

@test "compressed debug sections count towards that limit" {
    cp "$BINARIES/compressed" app
    python3 - <<'END'
import struct
file = bytearray(open("app", "rb").read())
table, count = struct.unpack_from("<Q", file, 40)[0], struct.unpack_from("<H", file, 60)[0]
sections = [struct.unpack_from("<QQQQ", file, table + 64 * i + 8) for i in range(count)]
_, offset = max((size, offset) for flags, _, offset, size in sections if flags & 0x800)
struct.pack_into("<Q", file, offset + 8, 500 << 20)
open("app", "wb").write(file + bytes(8 << 20))
END
    printf '%s\n' "event DATA_READ 1000" "image app" \
        "samples 0 1000 1 $(address_of direct app) 50 1 1" | make_capture micprof.data
    run -0 capped report
    contains "$output" "it unpacks to over"
}

@test "addresses that blocks list but no sample has take no memory" {
    make_bomb addresses 20000000 micprof.data
    equal "$(capped report --by insn --format json | jq '.rows | length')" 1
}

@test "a small capture cannot have millions of threads or cells" {
    make_bomb threads 4000000 threads.data
    refuses 1 "pairs of a thread and a CPU, the limit" capped report threads.data --by thread
    refuses 1 "pairs of a thread and a CPU, the limit" capped heatmap threads.data --by time
    make_bomb pairs 5000000 pairs.data
    refuses 1 "pairs of a thread and an address or a time, the limit" capped heatmap pairs.data --by site
}

@test "too many CPUs or events are refused by name" {
    refused() {
        make_bomb "$1" "$2" micprof.data
        refuses 1 "the capture has $3, the limit" capped heatmap
    }
    refused cpus 8193 "over 8,192 CPUs"
    refused cpus 8192 "over 65,536 for its cores times the threads of the largest"
    refused cpu 8192 "a CPU number over 8,191"
    refused events 17 "over 16 events"
    make_bomb cpus 256 micprof.data
    run -0 capped heatmap
    make_bomb events 16 micprof.data
    refuses 2 "only counted" capped heatmap
}

@test "long times, long names and many images cost little" {
    make_bomb ticks $((1 << 47)) micprof.data
    equal "$(capped heatmap --by time --format json | jq '.rows | length <= 50')" true
    run -0 capped report -o page.html
    make_bomb path 16000000 micprof.data
    equal "$(capped report --format json | jq '[.rows[].image | length] | max')" 4096
    make_bomb images 50000 micprof.data
    equal "$(capped report --format json 2>/dev/null | jq '.rows | length')" 50001
}

# flood LINE TEXT: the stand-in's script, and the reason that it is stopped.
flood() {
    echo "$1" >script
    run -1 capped record --on far --rsh "stand_in script" -e cpu-clock -- app
    contains "$output" "micprof.data is incomplete: $2"
    holds '.complete == false' report
}

@test "an agent cannot send paths without end" {
    flood "padding 1000000" "the paths of the run's mappings take over 512 MiB"
}

@test "an agent cannot send mappings without end" {
    flood "map /app 1000000000" "the run has over 8,388,608 mappings"
}

@test "nor a message of any size, nor any id" {
    flood "message $((4 << 20 | 1))" "the agent sent a message of over 4 MiB, the limit"
    flood "exit 4194305" "the agent sent an id of a process or thread that is not within 0 to 4,194,304"
}

@test "nor counts of threads without end" {
    echo "totals 1000000000" >script
    run -1 capped stat --by thread --on far --rsh "stand_in script" -e cpu-clock -- app
    contains "$output" "the agent sent over 4,194,304 pairs of a thread and a CPU, the limit"
}

@test "a program of 2 GiB is left out at once, with a notice" {
    cp "$PROGRAMS/relay" .
    truncate -s 2G relay
    capped record -q -e page-faults -c 1 -- ./relay 100
    contains "$(capped report)" "relay was left out: it has 2 GiB or more, the limit"
}
