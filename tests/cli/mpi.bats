#!/usr/bin/env bats
# Recording under Open MPI on this machine, and under other launchers' variables.
# shellcheck disable=SC2016,SC2154 # the inner shells expand their own variables, and bats sets $stderr

load common

HOST=$(uname -n | cut -d . -f 1)

launch() {
    timeout 100 mpirun --allow-run-as-root --oversubscribe --bind-to none --host "localhost:$1" -n "$1" \
        --mca oob_tcp_if_include lo --mca btl self,vader "${@:2}" </dev/null
}

@test "each rank writes its own capture, one speaks, and a bare report merges them" {
    run -0 --separate-stderr launch 3 micprof record -e page-faults -c 1 -- \
        sh -c 'exec crew 0 1 $((1000 * (OMPI_COMM_WORLD_RANK + 1)))'
    equal "$(echo ./*.data)" "./micprof.r0.$HOST.data ./micprof.r1.$HOST.data ./micprof.r2.$HOST.data"
    equal "$(grep -c . <<<"$stderr")" 3
    contains "$stderr" '`micprof report` merges them'
    holds '[.rows[].rank] == [0, 1, 2] and (.rows[2].samples - .rows[0].samples - 2000 | fabs) < 50' report --by rank
    holds '.ranks_imbalanced and .complete and .hosts == 1 and .warnings == []' report
    holds '.rows[0] | .kind == "store" and .samples == 6000' report

    launch 2 micprof record -q -e page-faults -- true
    holds '.inputs == 2 and (.warnings[0] | contains("micprof.r2"))' report
    holds '.inputs == 2 and .samples > 3000' report micprof.data.old
}

@test "ranks never share a file, whatever -o says" {
    launch 2 micprof record -q -o run.data -- true
    equal "$(echo run*)" "run.r0.$HOST.data run.r1.$HOST.data"
    holds '[.rows[].rank] == [0, 1]' report run.data --by rank
    launch 2 sh -c 'micprof record -q -o "a-%h-%r" -- true && micprof record -q -o "b-%h.data" -- true'
    equal "$(echo [ab]-*)" "a-$HOST-0 a-$HOST-1 b-$HOST.r0.data b-$HOST.r1.data"
}

@test "srun's tasks are ranks, and a batch script is not" {
    SLURM_PROCID=0 SLURM_NTASKS=8 micprof record -q -- true
    SLURM_PROCID=5 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=8 run -0 micprof record -- true
    equal "$output" ""
    equal "$(echo ./*.data)" "./micprof.data ./micprof.r5.$HOST.data"
    holds '[.rows[].rank] == [5]' report --by rank "micprof.r5.$HOST.data"
}

@test "with --on, the name holds the target" {
    shell_that
    PMI_RANK=1 PMI_SIZE=2 micprof record --on me@card7 --rsh ./rsh -- true
    holds '[.rows[].rank] == [1]' report --by rank micprof.r1.card7.data
}

@test "a launcher's own descriptor reaches the rank" {
    echo hello >pmi
    equal "$(PMI_RANK=1 PMI_SIZE=2 PMI_FD=7 micprof record -- sh -c 'cat <&7' 7<pmi)" hello
}

@test "a rank that is otherwise silent tells of a counter that stayed at zero" {
    # This card's events are page faults, and the loop has none unless the kernel takes a page from
    # it, so it gets three tries. Root would count whole CPUs.
    enter_public_folder
    cp "$AGENTS/CARD" .
    PMI_RANK=1 PMI_SIZE=2 run -0 as_user sh -c '
        sh -c "while :; do : >ready; done" &
        until [ -e ready ]; do sleep 0.02; done
        for _ in 1 2 3; do
            bin/micprof record --agent ./CARD -p $! -- sleep 0.2 2>&1 | grep . && break
        done
        kill $!'
    contains "$output" "The counter of CODE_CACHE_MISS ran, but stayed at zero"
}
