#!/usr/bin/env bats
# `record --on model`, as its user sees it.
# shellcheck disable=SC2016,SC2154 # scripts for sh and jq; bats sets $stderr
load model

FILLS=L2_DATA_READ_MISS_MEM_FILL

on_model() {
    micprof record -q --on model -- "$@"
}

bench() {
    python3 "$ROOT/tests/bench/model_bench.py" --micprof "$MICPROF_BUILD/bin/micprof" "$@"
}

@test "244 threads give the native result where perf is forbidden, and say that they are a model" {
    needs_cpu_feature avx2
    run -0 --separate-stderr deny_perf micprof record --on model -- product-gcc 4880
    equal "${lines[0]}" "$(OMP_NUM_THREADS=244 OMP_WAIT_POLICY=passive product-gcc 4880 | head -n 1)"
    equal "${lines[1]}" "244 threads, 244 CPUs"
    contains "$stderr" "$FILLS (a model, not a measurement)"
    lacks "$stderr" promoted
    holds '.source == "model" and .complete and .lost == 0 and all(.rows[]; .raw == .attributed)
        and ([.rows[:2][].kind] | sort == ["gather", "load"])' report
    holds '[.rows[] | select(.samples > 0)] | length == 244
        and ([.[] | select(.core == 60) | .cpu] | sort == [0, 241, 242, 243])' report --by cpu
    holds '.rows[0] | .pattern == "random" and .vectors == 4880 * 8 and .lines > 3.99' \
        gathers micprof.data
}

@test "threads are placed as asked, or as KMP_AFFINITY says, with gcc and with clang -g" {
    needs_cpu_feature avx2
    seen() { micprof record -q --on "model:$1" -- "$2" 10 | tail -n 2 | xargs; }
    equal "$(seen cores=2,placement=scatter product-clang)" "8 threads, 8 CPUs 1 0 2 5 3 6"
    export OMP_NUM_THREADS=4
    equal "$(seen cores=3 product-gcc)" "4 threads, 12 CPUs 1 2 5 0"
    equal "$(KMP_AFFINITY=granularity=fine,compact seen cores=3 product-clang)" \
        "4 threads, 12 CPUs 1 2 3 4"
}

@test "with skid, blame finds what the truth beside the samples says" {
    needs_cpu_feature avx2
    run -0 --separate-stderr bench skid "env OMP_NUM_THREADS=8 product-gcc 20000"
    jq -e '.threads == 8 and .raw < 0.5 and .by_site >= 0.98 and .by_thread_and_site >= 0.95' \
        <<<"$output"
}

@test "one thread misses where Callgrind says that it does" {
    seq 30000 | rev >input
    run -0 --separate-stderr bench agreement "$(command -v sort) --parallel=1 input"
    jq -e '.by_instruction >= 0.98 and (.difference | fabs) < 0.03' <<<"$output"
}

@test "fork and exec are followed, and the time axis puts one command after the other" {
    run -7 micprof record -q --on model:prefetch=off -c 1 -- \
        sh -c 'answers read 100000; habits exec "$(command -v habits)" fork'
    equal "$(count $FILLS in_child) $(count $FILLS in_parent) $(count $FILLS reread)" \
        "1000 1000 300000"
    holds '.counted == .total' report

    # The first command's 400,000 fills take 300 ns each, and a few instructions of 2 ns.
    equal "$(count $FILLS in_child --time 0,0.12)" 0
    equal $(($(count $FILLS reread --time 0.05,0.11) / 10000)) 19
}

@test "an exec by a thread that is not the main one is followed" {
    run -7 micprof record -q --on model:prefetch=off -c 1 -- \
        habits thread-exec "$(command -v habits)" fork
    equal "$(count $FILLS in_child) $(count $FILLS in_parent)" "1000 1000"
}

@test "a program may run itself again through /proc/self/exe" {
    run -7 on_model habits exec /proc/self/exe fork
}

@test "processes too short for a sample are told of, with an option that the model takes" {
    micprof record -q --on model -c 1000 -- sh -c 'for i in $(seq 25); do /bin/true; done'
    contains "$(micprof report 2>&1)" "threads ended before their first or next sample"
    contains "$(micprof report 2>&1)" "): sample more often (-c)."
}

@test "the program sees its own environment, name, descriptors and streams" {
    look='env | grep -v ^_=; habits name; read -r line; echo "$line" >&2; exec 3<&0 4<&0'
    export LD_LIBRARY_PATH=:/nowhere VALGRIND_OPTS=--nonsense
    equal "$(echo in | on_model sh -c "$look" 2>&1)" "$(echo in | sh -c "$look" 2>&1)"
    equal "$(micprof record -q --on model --env LD_PRELOAD=libm.so.6 -- printenv LD_PRELOAD)" \
        libm.so.6
    equal "$(on_model ls /proc/self/fd | awk '$1 < 1000')" "$(ls /proc/self/fd)"
    equal "$(micprof record -q --on model --cwd / --env A=b --stack 64M -- \
        sh -c 'echo "$PWD $A $(ulimit -s)"')" "/ b 65536"
}

@test "a set-user-ID program that the command starts runs unrecorded" {
    install -m 4755 "$(command -v habits)" .
    equal "$(on_model sh -c './habits name' 2>&1)" ./habits
    holds 'all(.rows[]; .image // "" | endswith("habits") | not)' report
}

@test "signals and crashes end spinning threads as they would natively, and leave no dump" {
    ulimit -c "$(ulimit -Hc)"
    run -0 on_model habits alarm
    run -139 on_model habits crash
    equal "$output" ""
    holds '.complete' report
    run -132 on_model habits trap
    equal "$output$(find . -name '*core*')" ""
    run -132 on_model habits unknown
    contains "$(micprof report 2>&1)" "unknown instruction"
}

@test "code that the model cannot run gets advice on how to rebuild" {
    refuses 1 "has an AVX-512 instruction" on_model habits avx512
    contains "$stderr" "rebuild with -march=haswell"
    install "$BINARIES/spmv.mic" .
    refuses 1 "is built for a card" on_model ./spmv.mic
    rm micprof.data
    refuses 1 "rebuild with -march=haswell" on_model sh -c 'exec ./spmv.mic'
    refuses 1 "nonesuch: command not found" on_model nonesuch
    install <(echo '#! /no/shell -e') script
    refuses 1 "interpreter or loader is missing" on_model ./script
    rm micprof.data
    refuses 1 "up to 1024 threads" on_model habits crowd 1024
}

@test "what cannot be modelled honestly is refused" {
    for event in cycles CPU_CLK_UNHALTED cpu-clock VPU_ELEMENTS_ACTIVE DATA_READ:k; do
        refuses 2 "the model cannot count" micprof record --on model -e $event -- true
    done
    refuses 2 "no promotions" micprof record --on model --group promoted -- true
    refuses 2 "give a period with -c" micprof record --on model -F 100 -- true
    refuses 2 "excludes -p" micprof record --on model -a
    for option in cores=0 cores=63 cores placement=near prefetch=2 skid=3-1 skid=17 skid=; do
        refuses 2 "the model's ${option%=*} " micprof record --on "model:$option" -- true
    done
    refuses 2 "no option 'size'" micprof record --on model:size=3 -- true
    holds '[.rows[].name] | index("HWP_L2MISS") and (index("CPU_CLK_UNHALTED") | not)' \
        events --on model
}

@test "an installation finds its own model under any prefix" {
    mkdir "some prefix"
    cp -r "$MICPROF_BUILD"/{bin,lib} "some prefix"
    "some prefix/bin/micprof" record -q --on model -- true
    rm "some prefix/lib/micprof/model"
    refuses 1 "some prefix/lib/micprof/model" "some prefix/bin/micprof" record --on model -- true
}
