# Inputs for the tests of HTML and SVG. Load common first.

# card_run [LINE...]: a script for make_capture, with the lines among its first. Thread 1000 + CPU
# runs on each of a card's CPUs for 1 s, and works harder on higher ones. The gather in spmv runs
# for the first 0.6 s, and three other sites after it.
card_run() {
    local image=$BINARIES/spmv.mic
    printf '%s\n' "event L2_DATA_READ_MISS_MEM_FILL 1000" "event CPU_CLK_UNHALTED 100000" \
        "event CODE_CACHE_MISS 0" "agent 60" "$@" "image $image" "total 2 1 20000" \
        "lanes 1001 1 $(address_of gathering "$image") 100 4096 8 1"
    seq 0 243 | awk -v early="$(address_of shuffling "$image")" -v late="$(address_of shuffling_after_load "$image")" \
        -v far="$(address_of far_shuffling "$image")" -v stored="$(address_of stored "$image")" '{
        n = 60 + int($1 / 2)
        print "samples 0", 1000 + $1, $1, early, n, 0, int(6000 / n)
        print "samples 0", 1000 + $1, $1, late, 20, 6000 + $1 % 7, 200
        print "samples 0", 1000 + $1, $1, far, $1 % 5, 7000, 500
        print "samples 0", 1000 + $1, $1, stored, $1 < 100 ? 30 : 0, 8000, 60
        print "samples 1", 1000 + $1, $1, early, 50, 0, 198
    }'
}

# Markup, a formula, a terminal's escape, a change of direction, and what is not XML or not UTF-8.
HOSTILE=$'=<b id=x>&amp;"\'\e[2J\xc2\x9b\xe2\x80\xae\xef\xbf\xbf\xff'

# Records, into micprof.data, a program with that in its name, its argument, its function's name,
# its source file's name and its source text.
record_hostile() {
    printf '%s\n' '#include <stdlib.h>' 'int main(void) {' \
        '    volatile char *bytes = malloc(500 * 4096);' \
        "    for (int i = 0; i < 500; i++) bytes[i * 4096] = 1; // </script><img src=x onerror=alert(1)> $HOSTILE" \
        '}' >"$HOSTILE.c"
    gcc -g -w "./$HOSTILE.c" -o plain
    objcopy --redefine-sym "main=${HOSTILE#=}" plain "./$HOSTILE"
    micprof record -q -e page-faults -c 1 -- "./$HOSTILE" "</title></script>$HOSTILE"
}
