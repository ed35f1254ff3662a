#!/usr/bin/env bats
# diff and --fail-if, on programs that are rebuilt between runs. Page faults make the counts exact.
# shellcheck disable=SC2154 # bats sets $stderr

load common

# Lines 7 and 13 fault as often as the two arguments say.
write_source() {
    cat >"$1" <<'END'
#include <stdlib.h>
#include <sys/mman.h>
static volatile char *fresh(long pages);
APART long work(volatile char *a, volatile char *b, long m, long n)
{
    for (long i = 0; i < m; i++)
        a[i * 4096] = 1;

    long sum = 0;
    /* reads */
    for (long i = 0; i < n; i++) {
        sum ^= sum >> 3;
        sum += b[i * 4096];
    }
    return sum;
}
static volatile char *fresh(long pages)
{
    void *start = mmap(0, pages * 4096 + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(start, pages * 4096 + 1, MADV_NOHUGEPAGE);
    return start;
}
int main(int argc, char **argv)
{
    long m = atol(argv[1]), n = atol(argv[2]);
    return work(fresh(m), fresh(n), m, n);
}
END
}

# build SOURCE PROGRAM [FLAG...]
build() {
    gcc -O2 -g '-DAPART=__attribute__((noinline))' "$1" -o "$2" "${@:3}" 2>/dev/null
}

# faults CAPTURE COMMAND...
faults() {
    micprof record -q -e page-faults -c "${PERIOD:-1}" -o "$1" -- "${@:2}"
}

before_and_after() {
    write_source app.c
    build app.c app
    faults a.data ./app 2000 1000
    faults b.data ./app "$@"
}

large_rows() {
    json '[.rows[] | select(.before + .after > 500) | [.line_before, .line, .before, .after, .verdict]] | sort' diff "$@"
}

@test "equal runs are noise, and a fifth more at one site is found there" {
    before_and_after 2000 1000
    holds '(.changed | not) and ([.rows[].verdict] | unique) == ["noise"]' diff a.data b.data
    contains "$(micprof diff a.data b.data)" "No site changed"
    faults b.data ./app 2000 1200
    equal "$(large_rows a.data b.data)" '[[7,7,2000,2000,"noise"],[13,13,1000,1200,"worse"]]'
    holds '.rows[0] | .change == 0.2 and .difference == 200 and .function == "work"' diff a.data b.data
    holds '.total_worse and .total_after == ([.rows[].after] | add) and .total_before == ([.rows[].before] | add)' diff a.data b.data
    holds '.rows[0].better and .total_better' diff b.data a.data
    holds '.changed | not' diff a.data b.data --noise 20
}

@test "sites are matched when lines shift, files are renamed and loops are unrolled or inlined" {
    before_and_after 2000 1000
    mkdir moved
    sed -e '1i /* one */\n/* two */' -e '/reads/a \    if (n > 1000000)\n        abort();\n' app.c >moved/new.c
    for flags in -O2 "-O3 -funroll-loops" -O0 "-DAPART=static"; do
        # shellcheck disable=SC2086 # some are two
        build moved/new.c moved/tool $flags
        faults b.data moved/tool 2000 500
        equal "$(large_rows a.data b.data)" '[[7,9,2000,2000,"noise"],[13,18,1000,500,"better"]]'
    done
    contains "$(micprof diff a.data b.data)" "new.c:13>18"
}

@test "a site that vanishes and one that appears are shown as such" {
    before_and_after 2000 0
    equal "$(large_rows a.data b.data)" '[[7,7,2000,2000,"noise"],[13,13,1000,0,"better"]]'
    sed -e 's/work/other/' -e '1i /* */' app.c >other.c
    build other.c other
    faults b.data ./other 900 0
    equal "$(json '[.rows[] | select(.verdict != "noise") | [.function, .new, .gone, .change]]' diff a.data b.data)" \
        '[["work",false,true,-1],["work",false,true,-1],["other",true,false,null]]'
}

@test "a gather that became a load is one site" {
    needs_cpu_feature avx2
    write_source app.c
    sed -i '1s/^/#include <immintrin.h>\n/' app.c
    sed 's/b\[i \* 4096\]/_mm_cvtsi128_si32(_mm_i32gather_epi32((int *)(b + i * 4096), _mm_set_epi32(9, 2, 7, 0), 4))/' app.c >slow.c
    build slow.c slow -mavx2
    build app.c app
    faults a.data ./slow 0 1000
    faults b.data ./app 0 700
    holds '.rows[0] | [.kind_before, .kind, .line, .before, .after] == ["gather", "load", 14, 1000, 700]' diff a.data b.data
    contains "$(micprof diff a.data b.data)" "gather>load"
}

@test "without lines, one binary is compared by address and two by function" {
    before_and_after 2000 1000
    build app.c bare -g0
    faults b.data ./bare 2000 1000
    faults c.data ./bare 2000 500
    equal "$(large_rows a.data b.data)" '[[null,null,3000,3000,"noise"]]'
    equal "$(large_rows b.data c.data)" '[[null,null,1000,500,"better"],[null,null,2000,2000,"noise"]]'
    build app.c stripped -s
    build app.c renamed -s -O1
    faults b.data ./stripped 2000 1000
    faults c.data ./renamed 2000 500
    holds '.rows[0] | .function == null and .difference == -500 and .before >= 3000' diff b.data c.data
}

@test "repeated runs measure the noise, and different periods are comparable" {
    before_and_after 2400 1000
    holds '.total_worse and .noise_measured == null' diff a.data b.data
    faults a2.data ./app 2600 1000
    faults b2.data ./app 1900 1000
    holds '(.changed | not) and .noise_measured > 0.1 and .runs_before == 2 and .rows[0].before == 2300' \
        diff a.data a2.data --vs b.data b2.data
    refuses 2 "are one run" micprof diff a.data a.data --vs b.data
    PERIOD=7 faults b.data ./app 2000 1000
    holds '(.changed | not) and (.total_change | fabs) < 0.02' diff a.data b.data
}

@test "a capture that is cut short is no gain" {
    before_and_after 1000 1000
    truncate -s -4 b.data
    holds '.changed == null and .total_better == null and .rows[0].verdict == null and (.complete | not)' diff a.data b.data
    run -0 --separate-stderr micprof diff a.data b.data --fail-if better
    contains "$stderr" "as better is null"
    run -3 micprof diff a.data b.data --fail-if 'worse || !complete'
}

@test "--fail-if gives status 3 and names the rows, also those that text leaves out" {
    before_and_after 1000 1200
    run -3 --separate-stderr micprof diff a.data b.data --top 1 --fail-if 'worse && change > 10%'
    contains "$output" "app.c:7"
    lacks "$output" "app.c:13"
    contains "$stderr" "app.c:13 work: change is 20.0%, worse is yes"
    contains "$stderr" "held for 1 of"
    run -0 micprof diff a.data b.data --fail-if 'worse && change > 30%' --fail-if total_worse
    run -3 micprof diff a.data b.data --fail-if 0 --fail-if 'kind == "store" && better' --format json -o out.json
    equal "$(jq .changed out.json)" true
    run -3 --separate-stderr micprof diff a.data b.data --fail-if 'total_change < -20%'
    equal "$(grep -c . <<<"$stderr")" 2
    run -0 --separate-stderr micprof diff a.data b.data --fail-if 'after / 0 > 1'
    contains "$stderr" "divides by zero"
    run -3 micprof diff a.data b.data --fail-if 'noise_measured > 1 || worse'
}

@test "wrong usage is refused before anything is written" {
    before_and_after 2000 1000
    refuses 2 "unknown name 'wrose'" micprof diff a.data b.data --fail-if wrose
    refuses 2 "kind is never 'Gather'" micprof diff a.data b.data --fail-if 'kind == "Gather"'
    refuses 2 "verdict is never 'slower'" micprof diff a.data b.data --fail-if 'verdict == "slower"'
    refuses 2 "cannot read 'worse ||'" micprof diff a.data b.data --fail-if 'worse ||'
    refuses 2 "give two inputs" micprof diff a.data
    refuses 2 "give two inputs" micprof diff a.data b.data a.data
    refuses 2 "both sides" micprof diff a.data b.data --vs
    refuses 2 "--noise takes" micprof diff a.data b.data --noise much
    refuses 1 "absent: No such file" micprof diff a.data absent
    refuses 2 "would overwrite" micprof diff a.data b.data -o b.data
    micprof record -q -e cpu-clock -o time.data -- true
    refuses 2 "a.data has page-faults, but time.data has cpu-clock" micprof diff a.data time.data
    micprof record -q -e cpu-clock,page-faults -o both.data -- true
    holds '.event == "page-faults"' diff a.data both.data
    holds '.warnings | length == 1 and (.[0] | startswith("There are no samples that pass"))' diff a.data b.data --tid 1
}

@test "tables of two builds are compared" {
    address=$(address_of single "$BINARIES/knc")
    printf 'Address,L2_DATA_READ_MISS_MEM_FILL,Samples\n%s,%s,%s\n' "$address" 9000000 900 >a.csv
    printf 'Address,L2_DATA_READ_MISS_MEM_FILL,Samples\n%s,%s,%s\n' "$address" 5000000 500 >b.csv
    cp "$BINARIES/knc" rebuilt
    echo >>rebuilt
    holds '.source == "import" and (.rows[0] | .better and .before == 9000000 and .after == 5000000)' \
        diff a.csv b.csv --binary-before "$BINARIES/knc" --binary rebuilt --skid 0
}

@test "a modifier leaves an event the same, but a unit mask or a threshold does not" {
    for event in L2_RQSTS:MISS L2_RQSTS:REFERENCES DATA_READ DATA_READ:u DATA_READ:c=2; do
        printf 'Address,%s\n%s,1000\n' "$event" "$(address_of single "$BINARIES/knc")" >"$event"
    done
    compare() { micprof diff "$@" --binary "$BINARIES/knc"; }
    refuses 2 "choose one that both have" compare L2_RQSTS:{MISS,REFERENCES}
    refuses 2 "choose one that both have" compare DATA_READ{,:c=2}
    contains "$(compare DATA_READ{,:u})" "1 sample before, 1 after"
}
