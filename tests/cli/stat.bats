#!/usr/bin/env bats
# stat on this machine's kernel, and on the model.
# shellcheck disable=SC2016,SC2154 # other shells and jq expand those, and the loaded files set these
load common
load remote

VALUES='.rows | map({(.name): .value}) | add'

# perf_count EVENT COMMAND...
perf_count() {
    setarch -R perf stat -x, -o perf.csv -e "$1" -- "${@:2}" >/dev/null
    awk -F, 'NF > 3 { print $1 }' perf.csv
}

@test "page faults equal perf stat's, over a shell and its children" {
    # One environment and no random layout, so that the stacks touch the same pages.
    local command=(/usr/bin/env -i /bin/sh -c "$PROGRAMS/faults 1 3000 0; $PROGRAMS/faults 1 500 0")
    local event ours theirs try
    for event in page-faults minor-faults; do
        for ((try = 0; try < 10; try++)); do # threads race over a few pages of the C library
            theirs=$(perf_count "$event:u" "${command[@]}")
            ours=$(setarch -R micprof stat -e "$event" --format json -- "${command[@]}" 2>/dev/null |
                jq '.rows[0].value')
            ((ours != theirs)) || break
        done
        ((ours > 3500))
        equal "$ours" "$theirs"
    done
}

@test "the default has perf's software events, and JSON and CSV have the contract's keys" {
    holds '(.rows | map(.name)) as $names
        | ["task-clock", "page-faults", "seconds", "cpus_used"] - $names == []
        and .complete and .lost == 0 and .samples == 0 and has("event") and has("source")' stat -- true
    run -0 micprof stat -e page-faults --format csv -- true
    contains "${lines[0]}" "name,value,"
    contains "${lines[0]}" ",source,event,lost,complete"
    contains "${lines[1]}" ",software,page-faults,0,true"
}

@test "it returns the command's status, and keeps its output out of JSON" {
    run -7 --separate-stderr micprof stat --format json -- sh -c 'echo noise; exit 7'
    jq -e .complete <<<"$output"
    contains "$stderr" noise
    run -137 --separate-stderr micprof stat -o counts -- sh -c 'echo own; kill -9 $$'
    equal "$output" own
    contains "$(cat counts)" page-faults
}

@test "launch options reach the command" {
    mkdir inner
    run -0 micprof stat -o counts --env WORD=here --cwd inner --stack 1M -- \
        sh -c 'echo $WORD ${PWD##*/} $(ulimit -s)'
    equal "$output" "here inner 1024"
}

@test "own metrics use events, other metrics and seconds, in any order" {
    holds "$VALUES"' | .twice == 2 * .kib and .kib == 4 * .["page-faults"] and .rest == 0
        and (.rate * .seconds / .["page-faults"] - 1 | fabs) < 1e-6 and .again == .fault_rate' \
        stat -e page-faults --metric 'twice = 2 * KIB' --metric kib=page-faults*4 \
        --metric rate=page_faults/seconds --metric again=fault_rate \
        --metric rest=page-faults-minor-faults-major-faults -- true
}

@test "a missing input or a division by zero is not available, and never 0" {
    local metrics=(--metric 'card=HWP_L2MISS*0' --metric ratio=page-faults/emulation-faults
        --metric 'later=max(ratio,1)')
    equal "$(json '[.rows[] | select(.formula and .name != "fault_rate") | [.value, .status]] | unique' \
        stat -e page-faults "${metrics[@]}" -- true)" '[[null,"not available"]]'
    run -0 micprof stat "${metrics[@]}" -- true
    contains "$output" "not available: it needs HWP_L2MISS, but only a card and the model count it"
    contains "$output" "not available: a division by zero"
}

@test "a mistyped name in a formula comes with the nearest ones" {
    refuses 2 "unknown name 'page-fauls'; nearest: page-faults" micprof stat --metric x=2*page-fauls -- true
    refuses 2 "unknown name 'secnds'; nearest: seconds" micprof stat --metric x=secnds-page-faults -- true
    refuses 2 "unknown name 'NO_SUCH.MASK'; \`micprof events" micprof stat --metric x=NO_SUCH.MASK -- true
    refuses 2 "not 'cpu_used'; nearest: cpus_used" micprof stat --metric cpu_used -- true
    refuses 2 "has no quotes" micprof stat --metric 'x="page-faults"' -- true
}

@test "metrics come in lists, a card's are not available here, and zero has no sign" {
    run -0 micprof stat -e major-faults --metric bandwidth,cpus_used --metric 'x=-min(0,1)' --format csv -- true
    contains "$output" "bandwidth,,metric,not available"
    contains "$output" "cpus_used,"
    contains "$output" $'\nx,0,'
}

@test "the table's metrics never take the user's names for their own" {
    refuses 2 "--metric cycles: that name is taken, by what ghz needs" \
        micprof stat --metric cycles=1 -- true
    run -2 micprof sweep --param instructions=1 --group cpi -- true '{instructions}'
    contains "$output" "--param instructions: that name is taken, by what ipc needs"
    holds "$VALUES"' | .DATA_READ == 1 and (has("write_share") | not)' \
        stat --on model -e DATA_WRITE --metric DATA_READ=1 -- true
    holds "$VALUES"' | .ipc == 3 and .faults == .["page-faults"]' \
        stat --metric ipc=3 --metric faults=page-faults -- true
}

@test "intervals add up to the run, and stream under one header" {
    local command=(sh -c 'faults 1 2000 0; sleep 0.2; faults 1 3000 0')
    holds '[.rows[] | select(.name == "page-faults")] | length >= 2
        and (map(.value) | add | . > 5000 and . < 5600) and map(.time) == (map(.time) | sort)' \
        stat -I 50 -e page-faults -- "${command[@]}"
    micprof stat -I 20 -e page-faults --format csv -o counts.csv -- sleep 0.1
    equal "$(grep -c '^time,name,value' counts.csv)" 1
    (($(grep -c '^[0-9.]*,seconds,' counts.csv) >= 2))
}

@test "intervals that cannot be written end the count, and say why" {
    sleep 30 3>&- &
    refuses 1 "cannot write /dev/full: No space left" micprof stat -e page-faults -I 20 -o /dev/full -p $!
    kill $!
    run -0 bash -c 'micprof stat -e page-faults -I 10 --format csv -- sleep 0.1 | true'
    contains "$output" "Broken pipe"
}

@test "CPUs and cores each have a row, and a pinned program's counts go to its own" {
    equal "$(json '[.rows[] | select(.name == "page-faults") | select(.value > 4000) | .cpu]' \
        stat --by cpu -e page-faults -- taskset -c 1 faults 1 4000 0)" "[1]"
    holds "[.rows[] | select(.name == \"page-faults\")] | length == $(lscpu -p=core | grep -v '#' | sort -u | wc -l)" \
        stat --by core -e page-faults -- true
}

@test "244 threads each get their own count, within 1,024 descriptors" {
    ulimit -n 1024
    mkfifo go
    faults 244 20 1 wait <go >truth &
    local pid=$!
    exec 7>go
    eventually grep -q '^Threads:.245' "/proc/$pid/status"
    micprof stat --by thread -e page-faults,minor-faults --format json -o counts -p "$pid" -- \
        sh -c "echo >go; while grep -qs '^State:.[^Z]' /proc/$pid/status; do sleep 0.05; done"
    exec 7>&-
    wait "$pid"
    equal "$(jq --rawfile truth truth '($truth | rtrimstr("\n") | split("\n") | map(split(" "))
            | map({(.[0]): (.[1] | tonumber)}) | add) as $pages
        | [.rows[] | select(.name == "page-faults") | .value - ($pages[.tid | tostring] // empty)
            | select(. >= 0 and . < 20)] | length' counts)" 244
}

@test "what new threads do before they are found is in a row with no thread" {
    holds '[.rows[] | select(.name == "page-faults") | .value] | add | . >= 20000 and . < 20700' \
        stat --by thread -e page-faults -- faults 200 100 0
}

@test "without a command it counts a process until Ctrl-C" {
    sleep 30 &
    local sleeper=$!
    micprof stat -I 20 --format csv -o counts.csv -p "$sleeper" &
    local counter=$!
    eventually grep -qs task-clock counts.csv
    kill -INT "$counter"
    wait "$counter"
    kill "$sleeper"
}

# bats test_tags=alone
@test "whole CPUs count all their time" {
    needs_root
    holds "$VALUES"' | .["cpu-clock"] / 1e9 / .seconds | . > 0.5 and . < 1.5' \
        stat -C 0 -e cpu-clock -- sleep 0.3
}

@test "the model's counts equal a recording's, by thread too, and it has no time" {
    local command=("$MICPROF_BUILD/lib/micprof/gather-x86_64" --threads 2 --footprint 2M --passes 1)
    micprof record -q --on model -e DATA_WRITE -- true
    equal "$(json '.rows[0].value' stat --on model -e DATA_WRITE -- true)" "$(json .counted report)"
    holds '.source == "model" and ([.rows[] | select(.name == "l2_read_misses") | .value > 1000] == [true, true])
        and all(.rows[]; .name != "seconds")' stat --on model --by thread --group all -- "${command[@]}"
    holds "$VALUES"' | .read_bytes > 0 and has("bandwidth") and .bandwidth == null' \
        stat --on model --group bandwidth -- true
}

@test "wrong usage is refused before the command runs, and spares an earlier result" {
    echo earlier >counts
    local rest=(-o counts -- touch ran)
    refuses 2 "unknown name 'nonsense'" micprof stat --metric x=nonsense/2 "${rest[@]}"
    refuses 2 "unknown name 'read'" micprof stat --metric x=read "${rest[@]}"
    refuses 2 "depends on itself" micprof stat --metric a=b --metric b=a+1 "${rest[@]}"
    refuses 2 "that name is taken" micprof stat --metric seconds=1 "${rest[@]}"
    refuses 2 "that name is taken" micprof stat --metric a=1 --metric A=2 "${rest[@]}"
    refuses 2 "NAME=FORMULA" micprof stat --metric '2 x=1' "${rest[@]}"
    refuses 2 "cannot read" micprof stat --metric 'x=(1' "${rest[@]}"
    refuses 2 "bandwidth, default, all" micprof stat --group none "${rest[@]}"
    refuses 2 "list of groups is empty" micprof stat --group "" "${rest[@]}"
    refuses 2 "is for a card" micprof stat --group vector "${rest[@]}"
    refuses 2 "excludes --runs" micprof stat -I 10 --runs "${rest[@]}"
    refuses 2 "no clock" micprof stat --on model -I 10 "${rest[@]}"
    refuses 2 "nothing to count" micprof stat
    refuses 1 "cannot write no/counts" micprof stat -o no/counts -- touch ran
    refuses 1 "command not found" micprof stat -o counts -- no-such-program
    [[ ! -e ran ]]
    equal "$(cat counts)" earlier
}

@test "--list gives each threshold with its standing" {
    holds '.rows | map(select(.processor == "knc") | {(.name): .rule_of_thumb}) | add
        | .cpi_thread and .vector_intensity == false and .read_bytes == null' stat --list
}

@test "on another machine it copies, relays and tidies up, for every point of a sweep too" {
    make_account "$PWD/far"
    echo carried >note
    run -3 micprof stat "${on[@]}" --copy note -e page-faults --format json -o counts -- \
        sh -c 'cat note; exit 3'
    contains "$output" carried
    jq -e '.complete and .rows[0].value > 10' counts
    run -0 --separate-stderr micprof sweep "${on[@]}" --param n=1,2 -o table -- echo '{n}'
    equal "${lines[*]}" "1 2"
    eventually is_tidy
}

@test "on a real kernel, turns share the events out and count none twice" {
    # There the card's events are page faults, and faults 1 N has N of them.
    holds '.turns == 2 and all(.rows[:2][]; .scaled and .raw < .value)
        and ((.rows[0].raw + .rows[1].raw) / 100000 | . > 0.5 and . < 1.01)' \
        stat --agent "$AGENTS/CARD" -e HWP_L2MISS,SNP_HITM_L2 -- faults 1 100000 0
}
