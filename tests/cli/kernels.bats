#!/usr/bin/env bats
# micprof-kernel: results, machine code, pinning, Matrix Market input and the build for the card.

load common

VECTOR_KERNELS=(spmv gather scatter pair force particles sparse stream)
KERNELS=("${VECTOR_KERNELS[@]}" inline outline)

setup() {
    kernel=$(realpath "$MICPROF_BUILD/bin/micprof-kernel")
    matrices=$ROOT/tests/matrices
    unset OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES KMP_AFFINITY GOMP_CPU_AFFINITY
    cd "$BATS_TEST_TMPDIR" || return
}

# Runs a kernel on a small problem whose size is no multiple of any vector.
small() {
    local options=(--size 1003 --repeat 2)
    [[ $1 =~ ^(force|particles|stream|inline|outline)$ ]] || options+=(--footprint 40K)
    "$kernel" "$1" "${options[@]}" "${@:2}"
}

# Prints the checksum of a command that must succeed. Forces round differently in each form.
checksum() {
    local line
    line=$("$@") || return
    awk '{ printf $1 == "force" ? "%.8g" : "%s", $NF }' <<<"$line"
}

same_checksum() {
    local expected=$1 actual
    actual=$(checksum "${@:2}")
    echo "${*:2}: $actual, expected $expected"
    [[ $actual == "$expected" ]]
}

# fails_with STATUS MESSAGE COMMAND...
fails_with() {
    run "-$1" "${@:3}"
    echo "$output"
    [[ $output == *"$2"* && $output != *checksum* ]]
}

# refuses_matrix MESSAGE LINE...
refuses_matrix() {
    printf '%s\n' "${@:2}" >bad.mtx
    fails_with 1 "bad.mtx: $1" "$kernel" spmv --matrix bad.mtx
}

form_matches_scalar() {
    local name pattern expected
    for name in "${VECTOR_KERNELS[@]}" "pair --first small" "spmv --row-entries 5 --imbalance 40"; do
        read -ra words <<<"$name"
        expected=$(checksum small "${words[@]}" --isa scalar)
        same_checksum "$expected" small "${words[@]}" --isa "$1"
    done
    for name in gather scatter; do
        for pattern in uniform contiguous strided clustered; do
            expected=$(checksum small "$name" --pattern "$pattern" --isa scalar)
            same_checksum "$expected" small "$name" --pattern "$pattern" --isa "$1"
        done
    done
}

disassemble() {
    objdump --disassemble="$1" --no-show-raw-insn "$kernel" | grep -E '^ +[0-9a-f]+:'
}

# Prints the source text of each gather and scatter in a function, in the order of the code.
indexed_lines() {
    local address place
    for address in $(disassemble "$1" | awk '/vgather|vscatter/ { print $1 }'); do
        place=$(addr2line -i -e "$kernel" "${address%:}" | grep -v -m1 'intrin\.h')
        [[ $place =~ (kernels/loops/[a-z]+_loop\.c):([0-9]+) ]] || return
        sed -n "${BASH_REMATCH[2]}s/^ *//p" "$ROOT/${BASH_REMATCH[1]}"
    done
}

# Prints the name of the section that holds an address.
section_of() {
    local name start size
    while read -r name _ start _ size _; do
        if ((16#$start <= $1 && $1 < 16#$start + 16#$size)); then
            echo "$name"
        fi
    done < <(readelf -SW "$kernel" | sed -n 's/^.*\] \(\..* A[A-Z]* .*\)/\1/p')
}

# Finds the loop of inline or outline, which must lie in one cache line, and its two constants.
# Sets `loop` and `table` to their addresses, and `shape` to the loop's offsets and mnemonics.
find_constants() {
    local code last reads
    code=$(disassemble "$1_scalar" | grep -B1 -A5 -m1 'imul.*(%rip)')
    echo "$code"
    [[ ${code##*$'\n'} =~ ([0-9a-f]+):.jb\ +([0-9a-f]+) ]]
    last=$((16#${BASH_REMATCH[1]} + 1)) loop=$((16#${BASH_REMATCH[2]}))
    [[ $code =~ ^\ *$(printf %x "$loop"): ]]
    ((loop / 64 == last / 64))
    mapfile -t reads < <(sed -n 's/.*(%rip).*# \([0-9a-f]*\) .*/\1/p' <<<"$code")
    table=$((16#${reads[0]}))
    ((16#${reads[1]} == table + 8))
    shape="$((loop % 64)) $((last % 64)) $(awk '{ print $2 }' <<<"$code")"
}

constants_are_placed() {
    local loop table shape inline_shape
    find_constants inline
    inline_shape=$shape
    [[ $(section_of "$table") == .text ]]
    ((table / 64 == loop / 64 && (table + 15) / 64 == loop / 64))

    find_constants outline
    [[ $shape == "$inline_shape" && $(section_of "$table") == .rodata ]]
    ((table % 64 == 0))
    # Only padding follows the table in its line.
    objdump -s --start-address=$((table + 16)) --stop-address=$((table + 64)) "$kernel" >rest
    [[ $(grep -cE '( c{8}){4}' rest) == 3 ]]

    # Element k holds k + 1, and the constants are 3 and 11.
    same_checksum $((3 * 256 * 257 / 2 + 11 * 256)) "$kernel" inline --size 256 --repeat 1
    same_checksum $((3 * 256 * 257 / 2 + 11 * 256)) "$kernel" outline --size 256 --repeat 1
}

# build_plain DIRECTORY [COMPILER FLAG...]: builds the sources as they are built for the card.
build_plain() {
    "${2:-gcc}" "${@:3}" -std=c99 -pedantic-errors -D_GNU_SOURCE -D__MIC__ -O1 -fopenmp -I"$1" \
        "$1"/kernels/*.c "$1"/kernels/loops/*.c -lm -o plain
    kernel=$PWD/plain
}

allowed_cpus() {
    awk '/^Cpus_allowed_list/ { print $2 }' "$@"
}

# Prints the CPUs of each thread of a two-thread run that waits for its matrix, after pinning.
thread_cpus() {
    rm -f matrix.fifo
    mkfifo matrix.fifo
    "$@" "$kernel" spmv --threads 2 --repeat 1 --matrix matrix.fifo >/dev/null 3>&- &
    {
        allowed_cpus "/proc/$!"/task/*/status
        cat "$matrices/real-general.mtx" >&4
    } 4>matrix.fifo
    wait $!
}

@test "a run prints one line with form, threads, time, rate and checksum" {
    run -0 small gather --isa scalar --threads 3
    [[ $output =~ ^'gather scalar: 3 threads, 2 passes, '[0-9.]+' s, '[0-9.]+' M reads/s, checksum '[0-9]+$ ]]
}

@test "help lists every kernel" {
    run -0 "$kernel" --help
    for name in "${KERNELS[@]}"; do
        [[ $output == *$'\n  '"$name "* ]]
    done
}

@test "AVX2 gives the scalar results" {
    needs_cpu_feature avx2
    form_matches_scalar avx2
}

@test "AVX-512 gives the scalar results, and is the default" {
    needs_cpu_feature avx512f
    form_matches_scalar avx512
    [[ $(small stream) == "stream avx512:"* ]]
}

@test "244 threads give the results of one" {
    for name in spmv gather pair force particles sparse stream inline outline; do
        expected=$(checksum small "$name" --threads 1)
        same_checksum "$expected" small "$name" --threads 244
    done
    [[ $(OMP_NUM_THREADS=244 small scatter) == *": 244 threads"* ]]
    [[ $(OMP_THREAD_LIMIT=3 small scatter --threads 244) == *": 3 threads"* ]]
}

@test "the smallest problems run" {
    for name in spmv gather scatter pair sparse; do
        small "$name" --size 1 --footprint 8 --threads 1
    done
    same_checksum 0 small force --size 1
}

@test "the seed sets the data, and --repeat the work" {
    once=$(checksum small spmv --repeat 1)
    same_checksum $((5 * once)) small spmv --repeat 5
    reseeded=$(checksum small spmv --repeat 1 --seed 2)
    [[ $reseeded != "$once" ]]
}

@test "regular patterns read the elements worked out on paper" {
    # One block of 256 indices. Element k holds k + 1.
    block=("$kernel" gather --size 256 --repeat 1)
    same_checksum $((256 * 257 / 2)) "${block[@]}" --pattern contiguous --footprint 8K
    same_checksum $((2 * 128 * 129 / 2)) "${block[@]}" --pattern contiguous --footprint 1K
    same_checksum $((256 + 3 * 255 * 256 / 2)) "${block[@]}" --pattern strided --stride 3 --footprint 8K
}

@test "--imbalance moves entries to the later rows" {
    # With one column x is 1, and entry k holds k + 1. Two rows weigh 1 and 3 in the checksum.
    rows=("$kernel" spmv --size 2 --row-entries 4 --footprint 8 --repeat 1)
    same_checksum $((1 + 2 + 3 + 4 + 3 * (5 + 6 + 7 + 8))) "${rows[@]}"
    same_checksum $((1 + 2 + 3 + 3 * (4 + 5 + 6 + 7 + 8))) "${rows[@]}" --imbalance 3
}

@test "a mended form gives the slow one's result" {
    forms=(scalar)
    grep -qw avx2 /proc/cpuinfo && forms+=(avx2)
    grep -qw avx512f /proc/cpuinfo && forms+=(avx512)
    for case in "broadcast gather --pattern uniform" "load gather --pattern contiguous" \
        "prefetch gather" "soa particles" "compact sparse" "rebalance spmv --imbalance 9 --threads 3"; do
        read -ra words <<<"$case"
        expected=$(checksum small "${words[@]:1}")
        for form in "${forms[@]}"; do
            same_checksum "$expected" small "${words[@]:1}" --mend "${words[0]}" --isa "$form"
        done
    done
    # Reordering moves terms between blocks, so this has one block.
    same_checksum "$(checksum small gather --size 256)" small gather --size 256 --mend reorder
    same_checksum "$(checksum small gather)" small gather --pages huge
}

@test "the target form gives the same result" {
    expected=$(checksum small spmv)
    same_checksum "$expected" small spmv --offload
    [[ $(small spmv --offload --threads 3) == "spmv target: 3 threads"* ]]
}

@test "each gather and scatter has the line of its loop" {
    for form in avx2 avx512; do
        [[ $(indexed_lines "spmv_$form") == "vec x_at_column = vec_gather_if(live, x, column);" ]]
        [[ $(indexed_lines "gather_$form") == "sum += vec_gather(table, index);" ]]
        [[ $(indexed_lines "force_$form" | sort -u | grep -c vec_gather_if) == 3 ]]
        disassemble "stream_$form" >stream.s
        run -1 grep -E 'gather|scatter' stream.s
    done
    [[ $(indexed_lines scatter_avx512) == "vec_scatter(table, index, value);" ]]
}

@test "pair has its gathers back to back, in both orders" {
    for form in avx2 avx512; do
        runs=$(disassemble "pair_$form" | awk '{ print $2 }' | uniq -c | awk '/vgather/ { print $1 }')
        [[ $runs == $'2\n2' ]]
        orders=$(indexed_lines "pair_$form" | cut -d' ' -f1 | paste -d' ' - - | sort)
        [[ $orders == $'cached missing\nmissing cached' ]]
    done
}

@test "inline has its constants in its loop's line, and outline on a line of their own" {
    constants_are_placed
}

# bats test_tags=plain
@test "so they have in the card's form of the source, from gcc and clang, with and without PIE" {
    for compiler in gcc clang; do
        build_plain "$ROOT" "$compiler" -fPIE -pie
        constants_are_placed
        build_plain "$ROOT" "$compiler" -fno-PIE -no-pie
        constants_are_placed
    done
}

@test "threads are pinned within the allowed CPUs, unless the environment places them" {
    own=$(allowed_cpus /proc/self/status)
    last=${own##*[,-]}
    thread_cpus env >spread
    [[ $(grep -cx '[0-9]*' spread) == 2 ]]
    [[ $(sort -u spread | wc -l) == $(($(nproc) > 1 ? 2 : 1)) ]]
    [[ $(thread_cpus taskset -c "$last" | sort -u) == "$last" ]]
    [[ $(thread_cpus env OMP_PLACES="{$last}" | sort -u) == "$last" ]]
    [[ $(thread_cpus env OMP_PROC_BIND=false | sort -u) == "$own" ]]
}

@test "the build without hwloc and intrinsics gives the same results" {
    declare -A sums
    for name in "${KERNELS[@]}"; do
        sums[$name]=$(checksum small "$name")
    done
    build_plain "$ROOT"
    for name in "${KERNELS[@]}"; do
        same_checksum "${sums[$name]}" small "$name"
    done
    fails_with 1 "cannot run --isa avx2: this build has only the plain loops" small spmv --isa avx2
}

# bats test_tags=plain
@test "every kernel notices a loop that skips elements" {
    cp -r "$ROOT/kernels" .
    sed -i 's/k += VEC_LANES/k += 2/' kernels/loops/*.c
    sed -i 's/4, %\[next/8, %[next/' kernels/constants.c
    build_plain .
    for name in "${KERNELS[@]}"; do
        fails_with 1 "results are wrong" small "$name"
    done
}

@test "wrong usage names the cause" {
    fails_with 2 "name a kernel" "$kernel"
    fails_with 2 "unknown kernel 'spvm'" "$kernel" spvm
    fails_with 2 "unexpected argument 'a.mtx'" "$kernel" spmv a.mtx
    fails_with 2 "--isa takes scalar, avx2 or avx512, not 'sse'" "$kernel" spmv --isa sse
    fails_with 2 "--footprint takes a whole number" "$kernel" gather --footprint 1.5M
    fails_with 2 "--threads takes a whole number" "$kernel" gather --threads -1
    fails_with 2 "--threads must be from 1 to 4096" "$kernel" gather --threads 0
    fails_with 2 "--footprint must be from 8 to" "$kernel" gather --footprint 17179869184G
    fails_with 2 "--pattern does not apply to stream" "$kernel" stream --pattern random
    fails_with 2 "has only the scalar form" "$kernel" inline --isa avx2
    fails_with 2 "--mend soa does not apply to gather" "$kernel" gather --mend soa
    fails_with 1 "--mend load needs --pattern contiguous" "$kernel" gather --mend load
    fails_with 1 "--mend broadcast needs --pattern uniform" "$kernel" gather --mend broadcast
    fails_with 2 "--stride does not apply" "$kernel" gather --stride 2
    fails_with 2 "--size does not apply to a matrix" "$kernel" spmv --matrix a.mtx --size 5
}

@test "a problem that cannot run is refused" {
    fails_with 1 "not enough memory" "$kernel" spmv --size 1G --row-entries 1M
    fails_with 1 "4 threads need a --footprint of 32 bytes" small scatter --threads 4 --footprint 8
}

@test "matrices give the products worked out on paper" {
    # x is 1, 2, 3, 4 and the checksum weighs the rows 1, 3, 5.
    product=("$kernel" spmv --repeat 1 --matrix)
    same_checksum $((62 + 5 * 7)) "${product[@]}" "$matrices/real-general.mtx"
    same_checksum $((0 + 3 * 20 + 5 * 14)) "${product[@]}" "$matrices/integer-symmetric.mtx"
    same_checksum -6.5 "${product[@]}" "$matrices/real-skew.mtx" # y = 9, 1.5, -4
    same_checksum $((5 + 3 * 1)) "${product[@]}" "$matrices/pattern-general.mtx"
    awk 'NR > 2 { print $2, $1, $3; next } 1' "$matrices/integer-symmetric.mtx" >upper.mtx
    same_checksum 130 "${product[@]}" upper.mtx
    printf '%s\n' '%%MatrixMarket matrix coordinate real general' '2 2 0' >empty.mtx
    same_checksum 0 "${product[@]}" empty.mtx
}

@test "a long matrix arrives whole through a pipe" {
    awk 'BEGIN { print "%%MatrixMarket matrix coordinate pattern general\n1 2 50000"
                 while (n++ < 50000) print 1, 2 }' |
        same_checksum 100000 "$kernel" spmv --repeat 1 --matrix /dev/stdin
}

@test "a matrix gives the same result however it was saved" {
    for edit in 's/$/\r/' 's/\n/\r/g' 's/^/\xef\xbb\xbf/' 's/.*/\U&/' 's/.*/\L&/' 's/^%//' \
        's/\n/\r\n/g' 's/^/\n/; s/\n/\n \n/g' 's/ /\t/g' 's/\n/  \n   /g' 's/e\([-+]\)/D\1/g' \
        's/\n$//' 's/ 1\.5/ +.15E1 % a remark/'; do
        sed -z "$edit" "$matrices/real-general.mtx" >saved.mtx
        run -1 cmp -s saved.mtx "$matrices/real-general.mtx"
        same_checksum 97 "$kernel" spmv --repeat 1 --matrix saved.mtx
    done
}

@test "a bad matrix gets its line and cause" {
    banner='%%MatrixMarket matrix coordinate'
    general="$banner real general"
    refuses_matrix "line 1: the file is empty" ""
    refuses_matrix "line 1: not a Matrix Market file" "1 1 1"
    refuses_matrix "line 1: the format must be coordinate" "%%MatrixMarket matrix array real general"
    refuses_matrix "line 1: the field must be real, integer or pattern" "$banner complex general"
    refuses_matrix "line 1: the symmetry must be" "$banner real hermitian"
    refuses_matrix "line 1: a pattern has no signs" "$banner pattern skew-symmetric"
    refuses_matrix "line 2: expected the sizes" "$general" "2 2"
    refuses_matrix "line 2: a symmetric matrix must be square" "$banner real symmetric" "2 3 0"
    refuses_matrix "line 3: the row must be a whole number from 1 to 2, not '0'" "$general" "2 2 1" "0 1 1"
    refuses_matrix "line 4: the column must be" "$general" "2 2 1" "" "1 3 1"
    refuses_matrix "line 3: expected 'ROW COLUMN VALUE', found 4" "$general" "2 2 1" "1 1 1 0"
    refuses_matrix "line 3: the value '1,5' is not a number" "$general" "2 2 1" "1 1 1,5"
    refuses_matrix "line 3: the value 'nan' is not within" "$general" "2 2 1" "1 1 nan"
    refuses_matrix "line 3: the value is longer" "$general" "2 2 1" "1 1 $(printf '%0200d' 1)"
    refuses_matrix "line 3: the value '1.5' is no integer" "$banner integer general" "2 2 1" "1 1 1.5"
    refuses_matrix "line 4: more than the 1 entries" "$general" "2 2 1" "1 1 1" "2 2 1"
    refuses_matrix "line 4: entries on both sides" "$banner real symmetric" "2 2 2" "2 1 1" "1 2 1"
    refuses_matrix "line 3: a skew-symmetric matrix has only zeros" "$banner real skew-symmetric" "2 2 1" "1 1 1"
}

@test "a short matrix file cannot call for much memory" {
    general='%%MatrixMarket matrix coordinate real general'
    refuses_matrix "line 2: 2000000000 x 2 is too empty" "$general" "2000000000 2 1" "1 1 1"
    refuses_matrix "line 3: the file ends after 1 of its 2000000000" "$general" "2 2 2000000000" "1 1 1"
    refuses_matrix "line 2: the row count must be" "$general" "99999999999999999999999 2 1"
}

@test "a file that is no matrix text is named as such" {
    gzip <"$matrices/real-skew.mtx" >packed.mtx
    iconv -t UTF-16 "$matrices/real-skew.mtx" >wide.mtx
    truncate -s 4G huge.mtx
    fails_with 1 "compressed with gzip" "$kernel" spmv --matrix packed.mtx
    fails_with 1 "UTF-16" "$kernel" spmv --matrix wide.mtx
    fails_with 1 "must be under 4 GiB" "$kernel" spmv --matrix huge.mtx
    fails_with 1 "not a Matrix Market file" "$kernel" spmv --matrix /dev/zero
    fails_with 1 "absent.mtx: No such file" "$kernel" spmv --matrix absent.mtx
    fails_with 1 "Is a directory" "$kernel" spmv --matrix .
}
