#!/usr/bin/env bats
# Several inputs read as one, and the agent's core, from captures that are written by hand.

load common

FILLS=L2_DATA_READ_MISS_MEM_FILL

# card FILE "TID CPU SAMPLES,..." [LINE...]: the lines describe the run.
card() {
    local seats seat tid cpu samples address
    address=$(address_of single "$BINARIES/knc")
    IFS=, read -ra seats <<<"$2"
    {
        printf '%s\n' "event ${EVENT:-$FILLS} ${PERIOD:-1000}" "${@:3}" "image ${IMAGE:-$BINARIES/knc}"
        for seat in "${seats[@]}"; do
            read -r tid cpu samples <<<"$seat"
            echo "samples 0 $tid $cpu $((address + 7)) $samples ${TICK:-1} 10"
        done
        echo "${AFTER:-}"
    } | make_capture "$1"
}

# Ranks 0 and 1 share a host. All have the same tid and CPU.
three_ranks() {
    card micprof.r0.a.data "1000 1 100" "rank 0 3 7" "host a"
    card micprof.r1.a.data "1000 1 200" "rank 1 3 7" "host a"
    TICK=900000 card micprof.r2.b.data "1000 1 600" "rank 2 3 7" "host b"
}

@test "a thread is a rank and a tid, and a core is its host's" {
    three_ranks
    equal "$(json '[.rows[] | [.rank, .tid, .pid, .samples]]' report --by thread)" \
        '[[0,1000,1000,100],[1,1000,1000,200],[2,1000,1000,600]]'
    equal "$(json '[(.rows | length), (.rows[] | select(.samples > 0) | [.host, .cpu, .core, .samples])]' report --by cpu)" \
        '[488,["a",1,0,300],["b",1,0,600]]'
    equal "$(json '[(.rows | length), (.rows[] | select(.samples > 0) | [.host, .core, .cpus, .samples])]' report --by core)" \
        '[122,["a",0,"1,2,3,4",300],["b",0,"1,2,3,4",600]]'
    equal "$(json '[.rows[] | [.rank, .host, .raw]]' report --by rank ./*r2* ./*r[01]*)" \
        '[[0,"a",100000],[1,"a",200000],[2,"b",600000]]'
    for view in site insn line function thread cpu core rank; do
        holds '[.total, .counted, ([.rows[].raw] | add), ([.rows[].attributed] | add)] | unique == [900000]' report --by $view
    done
    holds '.complete and .warnings == [] and .inputs == 3 and .hosts == 2' report
}

@test "filters take the inputs' own numbers, and times count from each one's start" {
    card a.data "1000 1 100,1001 2 10" "host a"
    TICK=900000 card b.data "1000 2 200,1001 1 20" "host b"
    holds '.samples == 30' report a.data b.data --tid 1001
    holds '.samples == 120' report a.data b.data -C 1
    holds '.samples == 130 and .seconds < 1' report a.data b.data --time 0,0.05
    refuses 2 "CPU 244" micprof report a.data b.data -C 244
}

@test "images are one if their content is, whatever their paths" {
    cp "$BINARIES/knc" app
    card a.data "1000 1 100"
    IMAGE=$PWD/app card b.data "1000 1 100"
    holds '[.rows[] | select(.samples > 0) | .samples] == [200]' report --by insn a.data b.data
    echo >>app
    IMAGE=$PWD/app card c.data "1000 1 50"
    holds '[.rows[] | select(.samples > 0) | .samples] | sort == [50, 100]' report --by insn b.data c.data
}

@test "imbalance between ranks is found, and not where there is none" {
    three_ranks
    holds '.ranks_imbalanced and .rank_imbalance == 2' report
    contains "$(micprof report)" "rank 2 has 2.00 times the mean, and rank 0 only 0.33"
    card micprof.r0.a.data "1000 1 600" "rank 0 3 7" "host a"
    PERIOD=2000 card micprof.r1.a.data "1000 1 300" "rank 1 3 7" "host a"
    holds '(.ranks_imbalanced | not) and .rank_imbalance == 1 and .period == null' report
    contains "$(micprof report)" "different periods"
}

@test "time in an MPI library is waiting, and hides no imbalance" {
    cp "$BINARIES/knc" libmpi.so.40
    echo >>libmpi.so.40
    card a.data "1000 1 900" "rank 0 2 7"
    AFTER="image $PWD/libmpi.so.40"$'\n'"samples 0 1000 5 $(address_of single libmpi.so.40) 600 1 10" card b.data "1000 5 300" "rank 1 2 7"
    holds '.rank_imbalance == 1.5 and [.rows[] | .raw, .waiting] == [900000, 0, 900000, 600000]' report --by rank a.data b.data
}

@test "inputs that cannot be added up are refused by name" {
    card a.data "1000 1 100" "event CPU_CLK_UNHALTED 1000"
    EVENT=CPU_CLK_UNHALTED card b.data "1000 1 40"
    refuses 2 "a.data has $FILLS, but b.data has samples of CPU_CLK_UNHALTED" micprof report a.data b.data
    holds '.samples == 40' report a.data b.data -e cpu_clk_unhalted
    refuses 2 "cycles was not recorded in a.data" micprof report a.data b.data -e cycles
    refuses 1 "absent.data: No such file" micprof report a.data absent.data
    refuses 1 "not a recording" micprof heatmap a.data "$BINARIES/knc"
    refuses 2 "-o would overwrite" micprof report a.data a.data -o a.data
}

@test "a file counts once, and a doubled rank is told of" {
    three_ranks
    cp micprof.r0.a.data copy.data
    holds '.samples == 100 and (.warnings[0] | contains("is named twice"))' report copy.data copy.data
    holds '.samples == 900 and (.warnings[0] | contains("copy.data is the same as"))' report micprof.r* copy.data
    card again.data "1000 1 50" "rank 0 3 8"
    holds '[.rows[].rank] == [0, 0, 1, 2] and .rank_imbalance == null and (.warnings[0] | contains("both rank 0"))' \
        report --by rank micprof.r* again.data
}

@test "captures with no rank go by their names" {
    card a.data "1000 1 100"
    card b.data "1000 1 400"
    equal "$(json '[.rows[] | [.rank, .input, .samples]]' report --by rank a.data b.data)" '[[null,"a.data",100],[null,"b.data",400]]'
    equal "$(json '[.rows[] | [.rank, .samples]]' report --by rank a.data)" '[[null,100]]'
    contains "$(micprof heatmap --by time a.data b.data)" "b.data/1000 "
}

@test "a cut, a dead and a missing rank are named, and the rest is read" {
    for rank in 0 1 2 3; do card "micprof.r$rank.a.data" "1000 1 500" "rank $rank 6 7"; done
    truncate -s -4 micprof.r[12].a.data
    : >micprof.r4.a.data
    holds '(.complete | not) and .samples == 2000 and [.rows[].whole] == [true, false, false, true]' report --by rank
    run -0 micprof report
    contains "$output" "In ranks 1-2: The capture is incomplete"
    contains "$output" "1 input could not be read, and is in no figure here: micprof.r4.a.data"
    contains "$output" "Of the job's 6 ranks, 2 are in no figure here: 4-5."
    contains "$output" "The 2 ranks with whole captures are even"
    rm micprof.r[0-3].a.data
    refuses 1 "micprof.r4.a.data" micprof report
}

@test "each input is scaled by its own share of a counter, and warned of once" {
    AFTER="running 0 50 100" card a.data "1000 1 100" "rank 0 3 7"
    AFTER="running 0 25 100" card b.data "1000 1 100" "rank 1 3 7"
    card c.data "1000 1 300" "rank 2 3 7"
    holds '[.rows[].raw] == [200000, 400000, 300000] and (.warnings | length == 1)' report --by rank ./?.data
    contains "$(micprof report ./?.data)" "Likewise, with other figures, in rank 1."
}

@test "a bare report reads the last job, or a later plain capture" {
    card micprof.data "1000 1 5"
    three_ranks
    touch -d '1 minute ago' micprof.data
    holds '.samples == 900' report
    holds '.samples == 5 and (.warnings[0] | contains("is older than"))' report micprof.data
    card micprof.r0.c.data "1000 1 10" "rank 0 2 8" "host c"
    card micprof.r1.a.data "1000 1 20" "rank 1 2 8" "host a"
    holds '.samples == 30 and (.warnings[0] | startswith("Left out: 2 captures of earlier jobs"))' report
    touch -d '1 minute' micprof.data
    holds '.samples == 5' report
}

@test "heatmaps have rows for each host, and for each rank where threads are too many" {
    three_ranks
    run -0 micprof heatmap
    equal "$(grep -c '^ *[ab]/[0-3] [.0-9]\{61\}$' <<<"$output")" 8
    contains "$output" "b/0 9."
    equal "$(json '[.rows[] | select(.value > 0) | [.host, .cpu, .value]]' heatmap)" '[["a",1,300000],["b",1,600000]]'
    contains "$(micprof heatmap --by site)" "2/1000 "

    crowd=$(for ((cpu = 0; cpu < 244; cpu++)); do printf '%s' "$((1000 + cpu)) $cpu 2,"; done)
    for rank in 0 1; do PERIOD=10000000 card "big$rank.data" "$crowd" "rank $rank 2 7"; done
    run -0 micprof heatmap --by time big?.data
    contains "$output" "rank total"
    equal "$(grep -c '[.0-9] \+4,880,000,000$' <<<"$output")" 2
    holds '[.rows[] | [.rank, .tid]] | unique | length == 488' heatmap --by site big?.data
}

@test "tables are merged too, but not with a capture" {
    printf 'Address,%s\n%s,%s\n' $FILLS "$(address_of single "$BINARIES/knc")" 3000 >a.csv
    sed s/3000/5000/ a.csv >b.csv
    holds '.source == "import" and [.rows[].raw] == [3000, 5000]' report --by rank a.csv b.csv --binary "$BINARIES/knc"
    holds '[.rows[] | select(.raw > 0) | .raw] == [8000]' report --by insn a.csv b.csv --binary "$BINARIES/knc"
    card c.data "1000 1 5"
    refuses 2 "c.data: a capture holds its own binaries" micprof report a.csv c.data --binary "$BINARIES/knc"
}

@test "workers on the agent's core are marked in every view" {
    card micprof.data "1000 1 300,1001 241 900,1002 5 300,1002 0 5" "agent 60"
    holds '[.rows[].with_agent] == [false, true, false] and .threads_with_agent == 1' report --by thread
    holds '[.rows[] | select(.with_agent) | .cpu] == [0, 241, 242, 243]' report --by cpu
    holds '[.rows[] | select(.with_agent) | .core] == [60]' report --by core
    contains "$(micprof report --by thread)" "1 thread (*) shared core 60 with micprof's agent"
    contains "$(micprof report)" "It shared a core with micprof's agent"
    contains "$(micprof heatmap)" "agent $(printf '%60s' '')*"
    contains "$(micprof heatmap --by time)" "*1001 "

    card other.data "1000 241 300" "host other" "agent 0"
    holds '[.rows[] | select(.with_agent) | [.host, .core]] == [["card", 60], ["other", 0]] and .threads_with_agent == 1' \
        report --by core micprof.data other.data
    lacks "$(micprof report other.data)" agent
}

@test "totals that include other processes are not held against the samples" {
    AFTER=$'total 0 1 9000000\ntotal 1 1 5' card own.data "1000 1 500" "event CODE_CACHE_MISS 0"
    holds '.counted == 9000000 and (.warnings[0] | startswith("The samples stand for only"))' report own.data
    AFTER=$'total 0 1 9000000\ntotal 1 1 5' card all.data "1000 1 500" "event CODE_CACHE_MISS 0" others
    holds '.counted == null and .code_misses == null and .counts_others and .warnings == []' report all.data
    contains "$(micprof report all.data)" "on whole CPUs, other processes included: 5"
}

@test "a counter that stayed at zero is warned of, whichever event is shown" {
    card micprof.data "1000 1 500" "event CODE_CACHE_MISS 0"
    for command in report "report --by core" heatmap gathers annotate; do
        # shellcheck disable=SC2086 # some have options
        holds '.warnings | any(startswith("The counter of CODE_CACHE_MISS ran, but stayed at zero"))' $command
    done
    AFTER="running 1 0 100" card micprof.data "1000 1 500" "event CODE_CACHE_MISS 0"
    holds '.warnings == []' report
}

@test "damage anywhere in one capture leaves the others' samples and code" {
    three_ranks
    cp micprof.r0.a.data whole
    size=$(stat -c %s whole)
    for ((at = 20; at < size; at += size / 12)); do
        cp whole micprof.r0.a.data
        printf 'damage' | dd of=micprof.r0.a.data bs=1 seek="$at" conv=notrunc status=none
        holds '(.complete | not) and .samples >= 800 and ([.rows[] | select(.function) | .samples] | add) >= 800' report
    done
}

@test "files of perf are merged, with one image for one binary" {
    for name in a b; do
        perf record -q -e page-faults:u -c 1 -o "$name.data" -- crew 0 1 500
    done
    holds '.source == "import" and .inputs == 2 and .rows[0].samples == 1000' report a.data b.data
    micprof record -q -e page-faults -c 1 -o own.data -- crew 0 1 600
    refuses 2 "a.data is a perf.data and own.data a micprof capture" micprof report a.data own.data
    holds '.rows[0] | .worse and .change == 0.2' diff a.data own.data
}
