#!/usr/bin/env bats
# What goes wrong for users of other profilers. Each case runs as an ordinary user, and as root if
# the tests do.
# shellcheck disable=SC2016,SC2154,SC2317 # inner shells expand, bats sets, and for_each_user calls

load common
load ../card_kernel/card

setup_file() {
    export PUBLIC
    PUBLIC=$(mktemp -d)
    cp -r "$MICPROF_BUILD"/{bin,lib} "$PROGRAMS"/{faults,relay,regions} "$AGENTS/NO_PMU" "$CARD_PROGRAM" "$PUBLIC"
    cp "$CARD_AGENT" "$PUBLIC/card"
    chmod -R a+rX "$PUBLIC"
}

teardown_file() {
    rm -rf "$PUBLIC"
}

micprof() {
    "${become[@]}" "${limits[@]}" "$PUBLIC/bin/micprof" "$@"
}

# for_each_user FUNCTION: runs it in an empty folder. Root loses the power to pass over limits.
for_each_user() {
    local become=() limits=() card_uid
    CARD_AGENT=$PUBLIC/card PATH=$PUBLIC:$PUBLIC/bin:$PATH
    for card_uid in 500 0; do
        if ((EUID == 0 && card_uid)); then
            become=(as_user)
        elif ((EUID == 0)); then
            become=(setpriv --bounding-set "-sys_resource,-ipc_lock")
        fi
        echo "as $("${become[@]}" id -un), and user $card_uid on the card"
        cd "$(mktemp -d -p "$PUBLIC")" || return
        chmod a+rwx .
        XDG_DATA_HOME=$PWD/data "$1"
    done
}

# record_card 'OPTION...' LINE...
record_card() {
    scenario "uid $card_uid" "${@:2}"
    # shellcheck disable=SC2086
    on_card record -q $1 -- "$PUBLIC/spmv.mic"
}

@test "misses on a shuffle move to its gather; the raw view and the total stay" {
    check() {
        record_card "" "rate $FILLS 1e8" "lasts 0.1" "at $(address_of shuffling "$CARD_PROGRAM") 1"
        holds '.total as $all | $all > 0
            and [.rows[] | [.kind, .raw, .attributed]] == [["gather", 0, $all], ["other", $all, 0]]' report
    }
    for_each_user check
}

@test "the limit on descriptors is raised for the agent alone" {
    check() {
        limits=(prlimit --nofile=13:1024)
        equal "$(micprof record -q -e page-faults,cpu-clock,minor-faults -- sh -c 'ulimit -Sn')" 13
        limits=()
        record_card "--group prefetch" "soft-descriptors 100" "lasts 0.01"
        is_true '.most_descriptors > 900 and .command.descriptors == 100'
    }
    for_each_user check
}

@test "a shortage of descriptors is named, with the limit and the need" {
    check() {
        limits=(prlimit --nofile=20)
        refuses 1 "the hard limit (ulimit -Hn) is 20" micprof record -- true
        [[ $stderr =~ [0-9]+\ file\ descriptors ]]
        lacks "${stderr,,}" permission
    }
    for_each_user check
}

@test "rings shrink under the locked-memory limit, with a notice" {
    check() {
        limits=(prlimit --memlock=65536)
        run -0 micprof record -q -m 4096 -e page-faults -c 1 -- relay 100
        contains "$output" "rings shrank from 4096"
        equal "$(touches_by_image)" '{"relay":100}'
    }
    for_each_user check
}

@test "244 busy threads give 244 rows" {
    check() {
        micprof record -q -e page-faults -c 1 -- faults 244 20 0 >/dev/null
        equal "$(micprof report --by thread | grep -c ' worker ')" 244
    }
    for_each_user check
}

@test "what full rings drop is counted, and shown in every view" {
    check() {
        local lost view
        record_card "-m 1" "rate $FILLS 1e8" "lasts 0.3" "stall 0.05 0.2" "at $(address_of shuffling "$CARD_PROGRAM") 1"
        is_true '.lost > 1000'
        lost=$(truth .lost | sed -E 's/([0-9]{3})$/,\1/')
        for view in "report --by "{site,insn,line,function,thread,cpu,core,rank} "report --format "{csv,html} \
            annotate "heatmap --by "{core,time,site} "gathers micprof.data" "diff micprof.data micprof.data"; do
            # shellcheck disable=SC2086
            contains "$(micprof $view 2>&1 | tr -s '\n ' ' ')" "$lost samples ("
        done
    }
    for_each_user check
}

@test "a throttled total is checked against the counter" {
    check() {
        record_card "-c 1000" "rate $FILLS 1e9" "lasts 0.1"
        holds 'any(.warnings[]; test("throttled .* too low: the samples stand for .* of the counter"))' report
    }
    for_each_user check
}

@test "two L2 events take turns on counter 0, and are scaled and marked" {
    check() {
        record_card "-e L2_DATA_READ_MISS_MEM_FILL,HWP_L2MISS" "threads 4" "rate $FILLS 1e7" \
            "rate $PREFETCH_FILLS 2e7" "lasts 2" "jitter 0"
        total_is_near "$FILLS"
        total_is_near "$PREFETCH_FILLS" -e HWP_L2MISS
        holds '.warnings | any(contains("took 2 turns")) and any(contains("scaled up"))' report
    }
    for_each_user check
}

@test "an event that never ran is not counted, rather than 0" {
    check() {
        record_card "-e L2_DATA_READ_MISS_MEM_FILL,HWP_L2MISS" "rate $PREFETCH_FILLS 2e7" "lasts 0.001"
        holds '.counted == null and any(.warnings[]; contains("was not counted"))' report -e HWP_L2MISS
    }
    for_each_user check
}

@test "with no PMU the timer is announced, and no column is called misses" {
    check() {
        run -0 micprof record --agent "$PUBLIC/NO_PMU" -- regions 20000
        contains "$output" "No PMU is available"
        contains "$output" TIME
        lacks "$(micprof report | grep -v 'not cache misses' | tr '[:upper:]' '[:lower:]')" miss
    }
    for_each_user check
}

@test "the OpenMP regions of one function stay apart, each with its file and line" {
    check() {
        micprof record -q -e page-faults -c 1 -- regions 300
        equal "$(json '[.rows[] | select(.function // "" | startswith("main.")) | select(.samples >= 300)
            | "\(.file | split("/") | last):\(.line)"] | sort | join(" ")' report --by function)" \
            "$(grep -n '#pragma omp' "$ROOT/tests/programs/regions.c" | sed 's/:.*//; s/^/regions.c:/' | xargs)"
    }
    for_each_user check
}

@test "every online CPU has its row, across gaps; CPUs 0 and 241-243 share a core" {
    check() {
        record_card "" "rate $FILLS 1e7" "lasts 0.05" 'file /sys/devices/system/cpu/online 0-4,9-243'
        holds '[.rows[].cpu] == [range(5), range(9; 244)]' report --by cpu
        holds '.rows | length == 60 and .[-1].cpus == "0,241,242,243"' report --by core
    }
    for_each_user check
}

@test "all that an unfinished recording wrote is reported, marked incomplete" {
    check() {
        run -1 micprof record -q -e page-faults -c 1 -- sh -c 'relay 700
            until micprof report --format csv 2>&1 | grep -q ",700,.*,store,"; do sleep 0.05; done; kill -KILL $PPID'
        equal "$(touches_by_image | jq .relay)" 700
        holds '(.complete | not) and any(.warnings[]; contains("incomplete"))' report
    }
    for_each_user check
}

@test "a run of 20 ms warns, and shows how uncertain its shares are" {
    check() {
        record_card "" "rate $FILLS 1e7" "lasts 0.02" "at $(address_of shuffling "$CARD_PROGRAM") 1"
        holds 'any(.warnings[]; test("uncertain by up to [0-9]+ points")) and (.rows[0] | .low < 0.9 * .attributed)' report
    }
    for_each_user check
}

@test "a program with no gather is told so, with the flags, and its loads are ranked" {
    check() {
        micprof record -q -e page-faults -c 1 -- regions 500
        run -0 micprof report
        contains "$output" "regions holds no gather"
        contains "$output" "-march=haswell"
        holds '[.rows[0:2][] | [.kind, .samples]] == [["load", 1000], ["store", 500]]' report
    }
    for_each_user check
}
