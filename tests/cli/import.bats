#!/usr/bin/env bats
# Other tools' data: files that perf records here, and tables of addresses.
# shellcheck disable=SC2016 # jq and awk have variables of their own

load common

setup() {
    knc=$BINARIES/knc
    tables=$ROOT/tests/tables
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD # for perf's build-id cache
    unset PERF_BUILDID_DIR
    cp "$(command -v micprof-kernel)" app
}

WORK='./app spmv --threads 2 --size 200000 --repeat 3 & ./app gather --size 200000 --repeat 3; wait'

record() {
    perf record -q --no-bpf-event "$@" -- sh -c "$WORK" >/dev/null
}

# Prints "function samples events" for the named functions of ./app, and then the totals.
# perf stretches _init over the stubs after it.
ours() {
    micprof report perf.data -e "$1" --by function --format json 2>/dev/null | jq -r '
        ([.rows[] | select(.image and (.image | endswith("/app")) and .function and .samples > 0)]
         | group_by(.function)[] | "\(.[0].function) \(map(.samples) | add) \(map(.raw) | add)"),
        "total \(.samples) \(.total)"' | grep -vE '@plt|^_init ' | sort
}

perfs() {
    perf report --stdio --no-children --no-group -g none -F sample,period,dso,sym 2>/dev/null |
        awk -v event="'$1'" '
            /^# Samples/ { wanted = index($0, event) }
            !wanted || /^#/ || NF < 4 { next }
            { samples += $1; events += $2 }
            $3 == "app" && $5 !~ /^0x|@plt|^_init$/ { count[$5] += $1; sum[$5] += $2 }
            END {
                for (name in count) printf "%s %.0f %.0f\n", name, count[name], sum[name]
                printf "total %.0f %.0f\n", samples, events
            }' | sort
}

agrees_with_perf() {
    for event; do
        ours "$event" >ours.txt
        diff ours.txt <(perfs "$event")
        (($(wc -l <ours.txt) > 2))
    done
}

@test "raw counts equal perf report's, by frequency and by period" {
    record -e cpu-clock:u -F 5000
    agrees_with_perf cpu-clock:u
    holds '.source == "import" and .unit == "ns" and .complete' report perf.data
    record -e page-faults:u -c 3
    agrees_with_perf page-faults:u
}

@test "raw counts equal perf report's when compressed, with call chains and several events" {
    record -z -g -F 5000 -e cpu-clock:u -e page-faults:u
    agrees_with_perf cpu-clock:u page-faults:u
    holds '.warnings | all(contains("build id") | not)' report perf.data
}

@test "raw counts equal perf report's for groups, with build ids and data in the mappings" {
    record --buildid-mmap -d -F 5000 -e '{cpu-clock:u,page-faults:u}'
    agrees_with_perf cpu-clock:u page-faults:u
}

@test "raw counts equal perf report's when a leader's samples read the group" {
    perf record -q --no-bpf-event -F 5000 -e '{cpu-clock:u,page-faults:u}:S' -- \
        ./app spmv --threads 1 --size 400000 --repeat 3
    agrees_with_perf cpu-clock:u page-faults:u
}

# bats test_tags=alone
@test "a recording of all CPUs gives each sample its image and core" {
    perf record -q --no-bpf-event -a -e cpu-clock:u -- true ||
        skip "this user may not open counters on whole CPUs"
    record -a -F 5000 -e cpu-clock:u
    # perf report aborts on some other processes' mount namespaces, so only the totals are perf's.
    samples=$(perf report --stats | awk '/SAMPLE events/ { print $3; exit }')
    holds ".samples == $samples and (.rows | any(.function == \"pattern_fill_table._omp_fn.0\"))" \
        report perf.data --by function
    holds '(.rows | all(.core != null)) and .total == (.rows | map(.raw) | add)' \
        report perf.data --by core
}

@test "every reading command takes a perf.data, and filters it" {
    record --sample-cpu -e page-faults:u -c 1
    holds '.source == "import" and (.rows | length) > 3' gathers perf.data
    holds '.total == (.rows | map(.value) | add)' heatmap perf.data --by time
    holds '.total == (.rows | map(.value) | add)' heatmap perf.data
    holds '.rows | any(.name == "app")' report perf.data --by thread
    read -r tid raw < <(json '.rows[-1] | "\(.tid) \(.raw)"' report perf.data --by thread)
    holds ".total == $raw" report perf.data --tid "$tid"
}

@test "a filter on what perf did not record says how to record it" {
    perf record -q --no-bpf-event --per-thread -e page-faults:u -c 1 -- ./app stream --size 99999
    agrees_with_perf page-faults:u
    refuses 2 --sample-cpu micprof report perf.data -C 0
    refuses 2 --timestamp micprof report perf.data --time 0,1
}

@test "an image comes from perf's cache or --binary, and only with the right build id" {
    record -e page-faults:u -c 1
    ours page-faults >before.txt
    mv app moved
    cp "$knc" app
    diff before.txt <(ours page-faults)
    rm -r .debug
    holds '.warnings | any(test("/app .*another build id"))' report perf.data
    holds '.rows | all(.function == null or (.image | endswith("/app") | not))' report perf.data
    holds '.rows | any(.function and (.image | endswith("/app")))' report perf.data --binary moved
    refuses 1 "none of the sampled files" micprof report perf.data --binary app
}

@test "with no build id, a newer file is not used and a copy is flagged" {
    record -B -e page-faults:u -c 1
    mv app moved
    cp -p moved app
    holds '.warnings | any(test("/app, .*only assumed"))' report perf.data
    touch -d '+1 hour' app
    holds '.warnings | any(test("/app .*newer than"))' report perf.data
    holds '.warnings | all(contains("/app") | not)' report perf.data --binary app
}

@test "a card's recording takes no x86-64 file at the same path" {
    record -B -e page-faults:u -c 1
    LC_ALL=C sed -i 's/x86_64\x00/k1om\x00\x00\x00/' perf.data
    holds '(.rows | all(.function == null)) and (.warnings | any(test("/app .*not the card")))' \
        report perf.data
}

@test "what a killed perf had written is read, and marked incomplete" {
    run ! perf record -q --no-bpf-event -o perf.data -m 1 -e page-faults:u -c 1 -- \
        sh -c "$WORK"'; kill -9 $PPID'
    holds '.complete == false and .samples > 100 and .event == "page-faults"' report perf.data
}

@test "other forms of perf.data are refused with the cause" {
    perf record -q --no-bpf-event -e page-faults:u -o - -- true >piped.data
    refuses 1 pipe micprof report piped.data
    perf record -q --no-bpf-event -e page-faults:u --threads -o folder.data -- true
    refuses 1 "perf.data directory" micprof report folder.data
    perf record -q --no-bpf-event -e page-faults:u -c 100000000 -o empty.data -- true
    refuses 1 "no samples" micprof report empty.data
    perf stat record -e page-faults:u -o stat.data -- true
    refuses 1 "perf stat record" micprof report stat.data
}

@test "a VTune table gives its counts, with each column as an event" {
    holds '.source == "import" and .event == "L2_DATA_READ_MISS_MEM_FILL" and .total == 2000000
           and .samples == 20 and .samples_inferred and .seconds == null and .host == null
           and (.rows | any(.address == "0x40101c" and .raw == 1600000 and .line == 12))' \
        report "$tables/vtune.csv" --binary "$knc" --by insn
    holds '.total == 50000' report "$tables/vtune.csv" --binary "$knc" -e code_cache_miss
    holds '.source == "import" and .unit == "ns" and .total == 1800000000' \
        report "$tables/vtune.csv" --binary "$knc" -e 'CPU Time'
    run -0 micprof report "$tables/vtune.csv" --binary "$knc"
    [[ ${lines[0]} == *"table $tables/vtune.csv" && ${lines[1]} == *inferred* ]]
    [[ $output != *"none lost"* ]]
}

@test "every reading command takes a table, whose counts have no thread or CPU" {
    table=("$tables/minimal.csv" --binary "$knc")
    holds '.rows | any(.address == "0x401004" and .raw == 400000)' gathers "${table[@]}"
    holds '(.rows | map(.value) | add) == 2000000' heatmap "${table[@]}" --by site
    holds '.rows | map([.tid, .raw]) == [[null, 2000000]]' report "${table[@]}" --by thread
    holds '.rows | map([.core, .raw]) == [[null, 2000000]]' report "${table[@]}" --by core
    for filter in --time=0,1 --tid=1 -C0; do
        refuses 2 "a table has none" micprof report "${table[@]}" "$filter"
    done
    refuses 2 "a table has none" micprof heatmap "${table[@]}" --by time
    refuses 2 "add --binary" micprof report "$tables/minimal.csv"
    refuses 2 "add --binary" micprof gathers "$tables/minimal.csv"
}

@test "addresses may be bare, decimal or relative to the module" {
    for addresses in '40101c 401017' '4198428 4198423' '0x101c 0x1017'; do
        read -r first second <<<"$addresses"
        printf 'address,count\n%s,5\n%s,3\n' "$first" "$second" >table.csv
        holds '[.rows[] | select(.raw > 0) | [.address, .raw]] | sort
               == [["0x401017", 3], ["0x40101c", 5]]' report table.csv --binary "$knc" --by insn
    done
    holds '.warnings | any(contains("0x400000 was added"))' report table.csv --binary "$knc"
}

@test "rows with one address are added up with a warning, whichever event they count" {
    printf 'address,first,second\n0x40101c,5,3\n0x40101c,,4\n' >table.csv
    holds '.total == 7 and (.warnings | any(contains("lines 2 and 3, were added up")))' \
        report table.csv --binary "$knc" -e second
}

@test "addresses that do not fit get the line and the cause" {
    printf 'address,count\n0x40101c,5\n0x40101d,1\n' >table.csv
    refuses 1 "line 3: address 0x40101d is in the middle of the instruction at 0x40101c" \
        micprof report table.csv --binary "$knc"
    printf 'address,count\n0x7f0000001000,5\n' >table.csv
    refuses 1 "line 2: address 0x7f0000001000 is outside the code" micprof report table.csv --binary "$knc"
}

@test "-o overwrites no input" {
    cp "$tables/minimal.csv" table.csv
    ln -s table.csv link.csv
    refuses 2 overwrite micprof report table.csv --binary "$knc" --format csv -o link.csv
    cmp table.csv "$tables/minimal.csv"
    perf record -q --no-bpf-event -e page-faults:u -- true
    refuses 2 overwrite micprof report table.csv --binary "$knc" -o perf.data
}
