#!/usr/bin/env bats
# The HTML report in headless Chromium. Each test writes some pages, and a script works them.

load ../cli/common
load ../cli/pictures

browse() {
    NODE_PATH=$MICPROF_BUILD/node/node_modules node "$BATS_TEST_DIRNAME/$1.cjs"
}

@test "every interaction on 244 threads gives the figures of the command line" {
    seq -f 'statement(%g);' 900 >spmv.c
    card_run | make_capture micprof.data
    micprof report --format html -o report.html
    browse interactions
}

@test "ranks, the model, imports, filters, no samples and hostile names" {
    for rank in 0 1 2; do
        card_run "rank $rank 3 1" "host card$rank" | make_capture "r$rank.data"
    done
    micprof report r?.data -o ranks.html
    micprof report r0.data -e CPU_CLK_UNHALTED --time 0.2,0.4 --tid 1001-1008 -o filtered.html
    micprof report "$ROOT/tests/tables/founding.csv" --binary "$BINARIES/spmv.mic" -o table.html
    printf '%s\n' "event cpu-clock 1000000" "total 0 1 0" | make_capture empty.data
    micprof report empty.data -o empty.html
    micprof record -q --on model -o model.data -- "$MICPROF_BUILD/lib/micprof/gather-x86_64" --threads 2 --footprint 1M --passes 1
    micprof report model.data -o model.html
    record_hostile
    micprof report -o hostile.html
    browse inputs
}
