#!/usr/bin/env bash
# seeds.sh BUILD: fills BUILD/corpus with each fuzzer's seeds, and with the programs that they name.
# Nothing is measured, so they are the same each time.
set -euo pipefail
build=$(realpath "$1")
tests=$(realpath "$(dirname "$0")/..")
PATH=$build/bin:$build/tests/tools:$build/tests/fuzz:$PATH
rm -rf "$build/corpus"
mkdir -p "$build"/corpus/{programs,scratch}
cd "$build/corpus"

# seed FUZZER FILE [FIRST_BYTE...]
seed() {
    local byte name=$1/${2##*/}
    mkdir -p "$1"
    (($# > 2)) || cp "$2" "$name"
    for byte in "${@:3}"; do
        { printf %b "\\x$(printf %x "$byte")" && cat "$2"; } >"$name.$byte"
    done
}

# Small, with no padding and no start-up code, so that most changes hit something of ours.
small() {
    (cd "$tests/binaries" && "${@:2}" -O2 -march=haswell -fopenmp -fpic -shared -nostdlib \
        -z noseparate-code -z norelro -ffile-prefix-map="$PWD"=/src -o "$build/corpus/$1")
}

make_programs() {
    cp "$build"/tests/binaries/{spmv.mic,knc,knc-indices,indices} "$tests/tables/founding.csv" programs
    small programs/gcc.so gcc -g program.c
    small scratch/gcc-dwarf2 gcc -gdwarf-2 program.c
    small scratch/clang clang -g program.c
    small scratch/g++ g++ -g1 templates.cpp
    objcopy --compress-debug-sections programs/gcc.so scratch/compressed
    objcopy --strip-all --add-gnu-debuglink=programs/gcc.so programs/gcc.so scratch/stripped
    cp programs/gcc.so scratch/dwz
    cp programs/gcc.so scratch/twin
    dwz -m scratch/common -M /common scratch/dwz scratch/twin
}

# converse NUMBER LINE...: that command of stream_commands.inc, with a stand-in that has this script.
converse() {
    local command
    command=$(sed -n "$(($1 + 1))s/[\"]\(.*\)[\"],/\1/p" "$tests/fuzz/stream_commands.inc")
    printf '%s\n' "log scratch/stream$1" "${@:2}" >scratch/script
    # shellcheck disable=SC2086 # it is several words
    micprof $command --on far --rsh 'stand_in scratch/script' -o "scratch/$1.data" -- app \
        </dev/null &>scratch/log || { cat scratch/log && false; }
    seed stream "scratch/stream$1" "$1"
}

make_recordings() {
    converse 0 card 'program /spmv.mic programs/spmv.mic' sundries counts
    converse 1 "origins '/coi_procs/a"$'\t'"/gcc.so"$'\t'"0'" 'program /coi_procs/a programs/gcc.so' counts
    converse 2 'program /indices programs/indices' burst counts
    converse 3 card counts
    converse 4 card counts
    for number in 0 1 2; do
        make_seed capture "scratch/$number.data" >"scratch/capture$number"
    done
    cp scratch/0.data programs/earlier.data
    make_seed perf plain >scratch/plain
    make_seed perf compressed >programs/earlier.perf
}

make_programs
make_recordings
seed capture scratch/capture0 {0..16}
seed capture scratch/capture1 0 1 2 7
seed capture scratch/capture2 0 1 3 11
seed perf_data scratch/plain {0..16}
seed perf_data programs/earlier.perf 0
seed table programs/founding.csv 0 1 2 3 9 13 15
printf 'A title\r\nAddress\tcount\r\n0040100a\t100 000\r\nspmv+0x22\t1.6e6\r\n' | iconv -t UTF-16 >scratch/wide.tsv
seed table scratch/wide.tsv 0
seed elf programs/gcc.so 0 1 2 3 15
seed elf scratch/dwz 137
for file in programs/{spmv.mic,knc,knc-indices,indices} scratch/{gcc-dwarf2,clang,g++,compressed,stripped}; do
    seed elf "$file" 1
done
for name in knc knc-indices indices; do
    objcopy -I elf64-little -O binary -j .text "programs/$name" "scratch/$name.text"
    seed gathers "scratch/$name.text"
done
{ printf '\0\0\0\0\0\0\0\0app.mic\0' && tail -c +21 programs/knc; } >scratch/offload
seed offload scratch/offload
for file in "$tests"/matrices/*.mtx; do
    seed matrix_market "$file"
done
make_seed calibration >scratch/calibration
seed calibration scratch/calibration
rm -r scratch
