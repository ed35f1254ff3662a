#!/usr/bin/env bats
# The card image inside an offload executable.
# shellcheck disable=SC2154 # bats sets $output
load common

SITES='map([.address, .kind, .instructions, .function, .line])'

sites() {
    json "[.rows[] | select(.isa == \"$1\")] | $SITES" gathers "$2"
}

# table EVENT ADDRESS
table() {
    printf 'Address,%s\n%s,1600000\n' "$@" >table.csv
}

# A card's recording of a program with this name. Its first instruction faults, which is a sample.
record_on_card() {
    cp "$BINARIES/spmv-as-x86" "$1"
    ulimit -c 0
    HOME=$PWD perf record -q --no-bpf-event -B -e page-faults:u -c 1 -- "./$1" || true
    rm "$1"
    LC_ALL=C sed -i 's/x86_64\x00/k1om\x00\x00\x00/' perf.data
}

@test "gathers lists the linked card image of ICC and GCC, stripped or not" {
    card=$(sites k1om "$BINARIES/spmv.mic")
    contains "$card" '"gather",2,"spmv",367'
    cp "$BINARIES/offload-gcc" no-sections
    head -c 4 /dev/zero | dd of=no-sections bs=1 seek=60 conv=notrunc status=none
    for file in "$BINARIES"/offload-{icc,gcc,stripped} no-sections; do
        equal "$(sites k1om "$file")" "$card"
    done
}

@test "the host's own sites are listed too, and told apart" {
    equal "$(sites x86-64 "$BINARIES/offload-icc")" "$(sites x86-64 "$BINARIES/x86")"
    run -0 micprof gathers "$BINARIES/offload-icc"
    contains "$output" "offload-icc (x86-64): "
    contains "$output" "offload-icc (k1om): 4 gather and 0 scatter sites"
    contains "$output" ISA
}

@test "a relocatable copy is not a card image" {
    holds '.rows | length > 0 and all(.isa == "x86-64")' gathers "$BINARIES/offload-unlinked"
}

@test "a table of a KNC event goes to the card image, even where the host's code fits" {
    table L2_DATA_READ_MISS_MEM_FILL "$(address_of shuffling "$BINARIES/spmv.mic")"
    holds '.rows[0] | .function == "spmv" and .kind == "gather" and .line == 367' \
        report table.csv --binary "$BINARIES/offload-stripped"
    run -0 micprof annotate table.csv --binary "$BINARIES/offload-gcc"
    contains "$output" vpshufd

    table L2_DATA_READ_MISS_MEM_FILL "$(address_of spmv "$BINARIES/spmv.mic")"
    run -0 micprof report table.csv --binary "$BINARIES/offload-icc"
    contains "$output" "the card image of "
}

@test "a table of another event goes to the host, unless it fits only the card image" {
    for event in misses branches; do
        table "$event" "$(address_of spmv "$BINARIES/spmv.mic")"
        run -0 micprof report table.csv --binary "$BINARIES/offload-icc"
        contains "$output" "the host code of "
    done
    # Two addresses three bytes apart cannot both start one of the host's four-byte instructions.
    address=$(address_of before_return "$BINARIES/spmv.mic")
    table misses "$address"
    printf '0x%x,1600000\n' $((address + 3)) >>table.csv
    run -0 micprof report table.csv --binary "$BINARIES/offload-icc"
    contains "$output" "the card image of "
    contains "$output" callee
}

@test "addresses that fit nowhere are refused, with the images that were tried" {
    table misses 0x77777777
    refuses 1 "Nor does its card image fit" micprof report table.csv --binary "$BINARIES/offload-icc"
    table L2_DATA_READ_MISS_MEM_FILL 0x77777777
    refuses 1 "code of the card image of" micprof report table.csv --binary "$BINARIES/offload-icc"
}

@test "a card's perf.data takes the image under the names that the card knows" {
    for pair in icc:iccoutAb12Cd 'stripped:app?iccoutAb12Cd' gcc:lib0000000000.so icc:offload-icc; do
        record_on_card "${pair#*:}"
        holds '(.rows | any(.function == "_start" and .line == 700))
               and (.warnings | any(test("The card image of")))' \
            report perf.data --binary "$BINARIES/offload-${pair%:*}" --by insn
    done
    record_on_card another
    refuses 1 "none of the sampled files" micprof report perf.data --binary "$BINARIES/offload-icc"
}
