# A scripted card that answers the loops of `micprof calibrate`. What each loop makes happen is
# worked out here from its code, apart from the product's own table of answers.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and bats sets $output
load common
load ../card_kernel/card

LOOPS=$MICPROF_BUILD/lib/micprof/calibrate-k1om
L1=16384 L2=131072 MEMORY=16777216 STEPS=262144

# loop WORD CONFIG:EVENTS...: so many events in each step, at STEPS a tick, after a tick of set-up.
loop() {
    local ticks event
    for ticks in 1 2; do
        echo "given '$1 --steps $((ticks * STEPS)) '"
        echo "lasts 0.0$((ticks + 1))"
        for event in "${@:2}"; do
            echo "rate ${event%:*} $((${event#*:} * STEPS * 100 / 16))"
        done
    done
}

# In sixteenths of an event.
counted_loops() {
    loop read:$L1 0x16:18 0x12:1 0x0:16 0x28:16
    loop read:$L2 0x3:16 0x29:16 0x10c9:12 0x10c8:4
    loop read:$MEMORY "$FILLS:16" 0x10cb:16 0x3:16
    loop read-remote:$L2 0x10f1:16
    loop read-small-pages:$MEMORY 0x2:16
    loop stream:$MEMORY "$FILLS:2" "$PREFETCH_FILLS:14"
    loop write:$L1 0x1:16
    loop write:$L2 0x10cc:16 0x4:16 0x6:16 0x29:16
    loop write:$MEMORY 0x10f7:16 0x10d7:16
    loop write-remote:$L2 0x10f2:32
    loop code:$L2 "$CODE_MISSES:16"
    loop code:2097152 "$CODE_FILLS:16"
    loop lone-prefetch:$MEMORY "$FILLS:16" 0x11:16 0x1c:16 0x38:16
    loop lone-prefetch-l2:$MEMORY 0x10fc:16 0x10fe:16 0x37:16
    loop gather:$MEMORY:4 "$FILLS:64"
    loop vector:$L2 0x2016:48 0x2018:768 0x2000:16 0x2003:16 0x2001:16
}

# Picoseconds, among a remote shell's own words.
timed_loops() {
    local lines=(Welcome "read:$L1 2000" "read:$L2 20000" "read:$MEMORY "{310,300,290,330,305}000
        "read-remote:$L2 250000" "update:$MEMORY 400000" "stream:$L2 10000" "stream:$MEMORY 30000"
        "code:$L1 4000" "code:$L2 25000" "code:2097152 304000" "gather:$L1:1 9000"
        "read:32768 2000" "read:49152 19000" "read:524288 22000" "read:786432 280000")
    echo "given --rounds"
    echo "prints '$(printf '%s\\n' "${lines[@]}")'"
}

# in_loop NAME PATTERN DISTANCE: the address so many instructions after the last that matches.
in_loop() {
    json "[.rows[] | .instruction | test(\"$2\")] as \$matches
        | .rows[(\$matches | rindex(true)) + $3].address" annotate loops.data "loop_lone_$1"
}

# lone_loop NAME ADDRESS...: its samples land evenly on these.
lone_loop() {
    echo "given 'lone-$1:$MEMORY --steps 2097152'"
    echo "rate $FILLS 1e8"
    printf 'at %s 1\n' "${@:2}"
}

# same_card LINE...: a scenario on the card that gets calibrated.
same_card() {
    scenario "cores 3" "jitter 0" "file /etc/machine-id 1111" "$@"
}

# calibrate_card LINE...: the lines come first. The result is in calibrate.json.
calibrate_card() {
    same_card "lasts 0.01" "$@" "$(timed_loops)" "$(counted_loops)"
    on_card calibrate --format json >calibrate.json 2>/dev/null
}

found() {
    jq -rc "$1" calibrate.json
}

# A program that waits 0.2 s on each of two threads for 100,000 fills in all.
record_program() {
    same_card "threads 2" "lasts 0.2" "rate $FILLS 250000" "$@"
    on_card record -q -e L2_DATA_READ_MISS_MEM_FILL -c 100 -- "$CARD_PROGRAM" 2>/dev/null
}
