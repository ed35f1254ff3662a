#!/usr/bin/env bats
# Programs whose counts on the model can be worked out on paper.
load model

L1=DATA_READ_MISS
MEMORY=L2_DATA_READ_MISS_MEM_FILL
OTHER=L2_DATA_READ_MISS_CACHE_FILL
WRITE_MEMORY=L2_DATA_WRITE_MISS_MEM_FILL
WRITE_OTHER=L2_DATA_WRITE_MISS_CACHE_FILL

@test "three passes over a footprint miss a cache never, or always" {
    every prefetch=off "DATA_READ,$L1,$MEMORY" answers read 448
    equal "$(counts warm DATA_READ $L1 $MEMORY)" "448 448 448"
    equal "$(counts reread DATA_READ $L1 $MEMORY)" "1344 0 0"
    every prefetch=off "$L1,$MEMORY" answers read 576
    equal "$(counts reread $L1 $MEMORY)" "1728 0"
    every prefetch=off "$L1,$MEMORY" answers read 6144
    equal "$(counts reread $L1 $MEMORY)" "18432 0"
    every prefetch=off "$L1,$MEMORY" answers read 10240
    equal "$(counts reread $L1 $MEMORY)" "30720 30720"
}

@test "a stream costs two demand misses a page, up or down, and a stride is not prefetched" {
    for stride in 64 -64; do
        every prefetch=on "$MEMORY,HWP_L2MISS" answers read 6400 $stride
        equal "$(counts warm $MEMORY HWP_L2MISS)" "200 6200"
    done
    every prefetch=on "$MEMORY,HWP_L2MISS" answers read 1000 128
    equal "$(counts warm $MEMORY HWP_L2MISS)" "1000 0"
}

@test "a store fills for writing, and so does an increment, which reads as well" {
    events=(DATA_READ DATA_WRITE DATA_READ_OR_WRITE DATA_WRITE_MISS "$MEMORY" "$WRITE_MEMORY")
    every prefetch=off "$(IFS=,; echo "${events[*]}")" answers write 100
    equal "$(counts overwrite "${events[@]}")" "0 100 100 100 0 100"
    equal "$(counts increment "${events[@]}")" "100 100 200 100 0 100"
}

@test "page walks follow the reach of each TLB, and huge pages end them" {
    walks=(DATA_PAGE_WALK LONG_DATA_PAGE_WALK)
    for case in "read 56 4096:0 0" "read 128 4096:384 0" "huge 128 4096:0 0" \
        "read 128 2097152:384 384" "huge 16 2097152:48 0"; do
        # shellcheck disable=SC2086 # the words of the case
        micprof record -q --on model --group tlb -c 1 -- answers ${case%:*}
        equal "${case%:*}:$(counts reread "${walks[@]}")" "$case"
    done
}

@test "code beyond the L2 is filled on every pass, and instructions are counted one by one" {
    micprof record -q --on model -c 1 -e L2_CODE_READ_MISS_MEM_FILL,CODE_CACHE_MISS -- answers code
    for event in L2_CODE_READ_MISS_MEM_FILL CODE_CACHE_MISS; do
        holds '.rows[] | select(.function == "long_code") | .attributed - 3 * 12288 | . >= 0 and . <= 3' \
            report --by function -e $event
    done
    every prefetch=off instructions answers read 100
    holds '[.rows[] | select(.function == "reread") | .attributed] | max == 300 and min == 1' \
        report --by insn
}

@test "masked-off lanes touch nothing, and a gather touches each line once" {
    needs_cpu_feature avx2
    every prefetch=off "DATA_READ,$MEMORY" answers masks
    equal "$(counts gather DATA_READ $MEMORY)" "3000 3000"
    equal "$(counts load_masked DATA_READ $MEMORY)" "1000 1000"
    holds '.rows[] | select(.function == "gather") | .lines == 3 and .vectors == 1000' \
        gathers micprof.data
}

@test "software prefetches take the misses of the loads after them" {
    events=("$MEMORY" "$L1" L1_DATA_PF1 L2_DATA_PF1_MISS L2_DATA_PF2_MISS)
    every prefetch=off "$(IFS=,; echo "${events[*]}")" answers prefetch 200
    equal "$(counts prefetch_near "${events[@]}")" "200 0 200 200 0"
    equal "$(counts warm $MEMORY $L1)" "0 0"
    equal "$(counts prefetch_far "${events[@]}")" "200 0 0 0 200"
    equal "$(counts reread $MEMORY $L1)" "0 200"
}

@test "a load counts even if its result is thrown away" {
    every prefetch=off $MEMORY answers discard 500
    equal "$(count $MEMORY discard)" 500
}

@test "two threads overflow one core's L2, and fit in two" {
    every prefetch=off,placement=compact $MEMORY sharing private 2 6144
    equal "$(count $MEMORY reread)" $((2 * 4 * 6144))
    every prefetch=off,placement=scatter $MEMORY sharing private 2 6144
    equal "$(count $MEMORY warm) $(count $MEMORY reread)" "12288 0"
}

@test "four equal threads of a core get equal misses, on their own data or the same" {
    even='[.rows[].attributed] | length == 4 and max < 1.1 * min'
    every prefetch=off,placement=compact $MEMORY sharing private 4 4096
    equal "$(count $MEMORY reread)" $((4 * 4 * 4096))
    holds "$even" report --by thread
    every prefetch=off,placement=compact $MEMORY sharing common 4 20000
    equal "$(count $MEMORY reread)" $((4 * 20000))
    holds "$even" report --by thread
    every prefetch=off,placement=compact $L1 sharing private 4 256
    (($(count $L1 reread) > 4 * 4 * 256 * 9 / 10))
}

@test "a consumer's lines come from the producer's L2, however it waits" {
    for wait in barrier signal pause yield spin; do
        every prefetch=off "$MEMORY,$OTHER,$WRITE_MEMORY" sharing $wait 2 2000
        equal "$wait $(counts consume $MEMORY $OTHER) $(count $WRITE_MEMORY produce)" "$wait 0 8000 2000"
    done
    every prefetch=off,placement=compact "$MEMORY,$OTHER" sharing barrier 2 2000
    equal "$(counts consume $MEMORY $OTHER)" "0 0"
}

@test "false sharing moves the line at every turn, and padding ends that" {
    every prefetch=off "$WRITE_MEMORY,$WRITE_OTHER" sharing alternate 2 0
    equal "$(counts increment $WRITE_MEMORY $WRITE_OTHER)" "1 99"
    every prefetch=off "$WRITE_MEMORY,$WRITE_OTHER" sharing alternate 2 1
    equal "$(counts increment $WRITE_MEMORY $WRITE_OTHER)" "2 0"
    every prefetch=off $WRITE_OTHER sharing contend 2 0
    (($(count $WRITE_OTHER increment) > 500))
    every prefetch=off $WRITE_OTHER sharing contend 2 1
    equal "$(count $WRITE_OTHER increment)" 0
}
