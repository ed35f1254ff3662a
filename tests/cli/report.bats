#!/usr/bin/env bats
# report and gathers, on real recordings.

load common

setup_file() {
    export SPMV=$BATS_FILE_TMPDIR/spmv.data
    OMP_WAIT_POLICY=passive SECRET_TOKEN=hunter2 micprof record -q -e cpu-clock -o "$SPMV" -- \
        micprof-kernel spmv --threads 4 --repeat 30 >/dev/null
}

line_of() {
    grep -n -m 1 "$1" "$ROOT/kernels/loops/$2" | cut -d : -f 1
}

blames_the_missing_gather() {
    local missing first kernel=$MICPROF_BUILD/tests/plain/bin/micprof-kernel
    missing=$(grep -n 'missing =' "$ROOT/kernels/loops/pair_loop.c" | cut -d : -f 1 | jq -sc .)
    for first in large small; do
        micprof record -q -e cpu-clock -- "$kernel" pair --isa "$1" --first "$first" --repeat 30
        holds "[.rows[] | select(.kind == \"gather\")]
            | (map(select([.line] | inside($missing)) | .attributed) | add) > 0.85 * (map(.attributed) | add)" report
    done
}

@test "of two AVX2 gathers back to back, the missing one is blamed, in either order" {
    needs_cpu_feature avx2
    blames_the_missing_gather avx2
}

@test "of two AVX-512 gathers back to back, the missing one is blamed, in either order" {
    needs_cpu_feature avx512f
    blames_the_missing_gather avx512
}

@test "the default view leads with the gather and its source, on one screen" {
    needs_cpu_feature avx2
    micprof record -q -e cpu-clock -- "$MICPROF_BUILD/tests/plain/bin/micprof-kernel" spmv --repeat 30
    cp micprof.data "$BATS_TEST_TMPDIR/kept"
    cd "$ROOT"
    run -0 micprof report "$BATS_TEST_TMPDIR/kept"
    contains "$output" "is the gather at spmv_loop.c:$(line_of vec_gather spmv_loop.c)."
    contains "$output" "Gathers take"
    contains "$output" "vec_gather"
    (($(wc -l <<<"$output") <= 24))
    lacks "$output" $'\e'
}

@test "every view adds up to the same total, with and without filters" {
    tid=$(json '.rows[1].tid' report "$SPMV" --by thread)
    for filter in "" "--time 0.1,0.3" "--tid $tid" "-C 0"; do
        # shellcheck disable=SC2086
        for view in site insn line function thread cpu core; do
            json '[.samples, .total, .total], (.rows | [map(.samples), map(.raw), map(.attributed)] | map(add))' \
                report "$SPMV" --by "$view" $filter
        done | sort -u >totals
        equal "$(wc -l <totals)" 1
        lacks "$(cat totals)" "[0,"
    done
}

@test "filters split a run without losing a sample" {
    samples() { json .samples report "$SPMV" "$@"; }
    equal "$(($(samples --time ,0.2) + $(samples --time 0.2,)))" "$(samples)"
    (($(samples --time ,0.2) > 0 && $(samples --time 0.2,) > 0))
    equal "$(samples --tid "$(json '.rows[0].tid' report "$SPMV" --by thread)")" \
        "$(json '.rows[0].samples' report "$SPMV" --by thread)"
    equal "$(samples -C 0)" "$(json '.rows[0].samples' report "$SPMV" --by cpu)"
}

@test "JSON and CSV have the contract's keys and every row" {
    holds '["source", "event", "complete", "samples", "lost", "rows"] - keys == []' report "$SPMV"
    holds '["samples", "raw", "attributed", "image", "address", "function", "file", "line", "kind"]
        - (.rows[0] | keys) == []' report "$SPMV"
    micprof report "$SPMV" --format csv -o sites.csv
    equal "$(head -n 1 sites.csv)" \
        "$(json '.rows[0] | keys_unsorted | join(",")' report "$SPMV"),source,event,lost,complete"
    equal "$(($(wc -l <sites.csv) - 1))" "$(json '.rows | length' report "$SPMV")"
}

@test "a capture is private, and holds the OpenMP settings but no other environment" {
    equal "$(stat -c %a "$SPMV")" 600
    equal "$(json .openmp report "$SPMV")" OMP_WAIT_POLICY=passive
    run ! grep -q hunter2 "$SPMV"
}

@test "exact addresses are left alone" {
    micprof record -q -e page-faults -c 1 -- relay 500
    holds '.rows | all(.raw == .attributed) and .[0].kind == "store" and .[0].raw == 500' report
}

@test "a capture reports the same after the binary and its debug file have gone" {
    objcopy --only-keep-debug "$PROGRAMS/relay" app.debug
    objcopy --strip-all --add-gnu-debuglink=app.debug "$PROGRAMS/relay" app
    micprof record -q -e page-faults -c 1 -- ./app 500
    micprof report --format json >before
    rm app.debug
    cp "$PROGRAMS/faults" app
    micprof report --format json | cmp - before
    holds '.rows[0] | .function == "touch_pages" and (.file | endswith("touch.h")) and .line > 0' report
}

@test "a stripped program still has its sites, and is told to use -g" {
    strip -o app "$PROGRAMS/relay"
    micprof record -q -e page-faults -c 1 -- ./app 500
    holds '.rows[0] | .function == null and .kind == "store" and .samples == 500' report
    contains "$(micprof report)" "build it with -g."
    truncate -s -1 micprof.data
    contains "$(micprof report)" "build it with -g, unless its debug file is among what was lost."
}

@test "a runtime in which threads wait is named as one, and nobody is told to rebuild it" {
    strip -o libgomp.so.1 "$PROGRAMS/relay"
    micprof record -q -e page-faults -c 1 -- ./libgomp.so.1 500
    run -0 micprof report
    contains "$output" "in libgomp.so.1, a library in which threads wait."
    lacks "$output" "build it with -g"
}

@test "a cause that is no access is named by its instruction, and a missing count is not known" {
    printf '%s\n' "event cpu-clock 1000000" "event page-faults 0" "image $BINARIES/spmv.mic" \
        "samples 0 1000 1 0x401029 500 0 1" | make_capture micprof.data
    contains "$(micprof annotate 0x401029)" "It runs after the \`vpshufd\` 1 instruction earlier"
    truncate -s $(($(stat -c %s micprof.data) / 2)) micprof.data
    contains "$(micprof report)" "page-faults, counted beside it: not known"
}

@test "the split leaves out a kind whose share would read 0.0%" {
    printf '%s\n' "event L2_DATA_READ_MISS_MEM_FILL 1000" "image $BINARIES/spmv.mic" \
        "samples 0 1000 1 $(address_of shuffling "$BINARIES/spmv.mic") 5000 0 1" \
        "samples 0 1000 1 $(address_of far_shuffling "$BINARIES/spmv.mic") 1 0 1" | make_capture micprof.data
    holds '.gather_share < 1 and .findings[0] == "Gathers take 100.0% of the fills."' report
}

@test "a program with no gather is told so, with the flags, and its loads are ranked" {
    micprof record -q -e page-faults -c 1 -- relay 500
    run micprof report
    contains "$output" "relay holds no gather"
    contains "$output" "-march=haswell"
    contains "$output" "store"
}

@test "a program with .so inside its name is not taken for a library" {
    cp "$PROGRAMS/relay" libwork.so.1
    cp "$PROGRAMS/faults" app.solver
    printf '%s\n' "event cpu-clock 1000" \
        "image libwork.so.1" "samples 0 1000 1 $(address_of main libwork.so.1) 900 0 10" \
        "image app.solver" "samples 0 1000 1 $(address_of main app.solver) 100 0 10" | make_capture micprof.data
    contains "$(micprof report)" "app.solver holds no gather"
}

@test "a short run warns that its shares are uncertain" {
    micprof record -q -e page-faults -c 50 -- relay 1000
    contains "$(micprof report)" "shares are uncertain"
    holds '.rows[0] | .low < 0.9 * .attributed' report
}

@test "source comes from the source folders only, and is marked when it is newer" {
    micprof record -q -e page-faults -c 1 -- relay 500
    lacks "$(micprof report)" "pages["
    contains "$(micprof report --source-dir "$ROOT")" "pages[i"
    lacks "$(micprof report --source-dir "$ROOT")" newer
    mkdir moved linked
    sleep 0.05
    cp "$ROOT/tests/programs/touch.h" moved
    contains "$(micprof report --source-dir moved)" "(file is newer than the capture)  pages[i"
    ln -s "$ROOT/tests/programs/touch.h" linked
    lacks "$(micprof report --source-dir linked)" "pages["
}

@test "names stay text in the terminal and in a spreadsheet" {
    cp "$PROGRAMS/relay" $'=1+1\e[31m\xff'
    micprof record -q -e page-faults -c 1 -- ./=* 50
    lacks "$(micprof report --by thread)$(micprof report)" $'\e'
    equal "$(LC_ALL=C micprof report --by thread)" "$(LC_ALL=C.UTF-8 micprof report --by thread)"
    contains "$(micprof report --by thread --format csv)" ",'=1+1"
    holds '.rows[0].name | startswith("=1+1\u001b")' report --by thread
}

@test "gathers lists a k1om file's loops, one site each" {
    holds '.rows | length > 0 and all(.isa == "k1om" and .pattern == "unknown" and .lines == null)
        and any(.instructions == 2 and .kind == "gather") and any(.kind == "scatter")' gathers "$BINARIES/knc"
}

@test "gathers finds what objdump finds, on the user's lines" {
    kernel=$MICPROF_BUILD/bin/micprof-kernel
    equal "$(json '.rows[].address' gathers "$kernel")" \
        "$(objdump -d "$kernel" | sed -nE 's/^ *([0-9a-f]+):.*\tv(p?gather|p?scatter).*/0x\1/p')"
    holds '.rows | all(.file | test("kernels/loops/"))' gathers "$kernel"
    contains "$(micprof gathers "$PROGRAMS/relay")" "holds no gather"
}

@test "gathers ranks a capture's sites by their cost" {
    needs_cpu_feature avx2
    equal "$(json '.rows[0] | [.address, .attributed]' gathers "$SPMV")" \
        "$(json '[.rows[] | select(.kind == "gather")][0] | [.address, .attributed]' report "$SPMV")"
}

@test "a long command line is cut between characters" {
    local long
    long=$(printf 'a%.0s' {1..91})ééé
    micprof record -q -e page-faults -- true "$long"
    contains "$(micprof report --by thread)" "aé...: "
    contains "$(micprof stat -- true "$long")" "aé...: "
}
