#!/usr/bin/env bats
# What `micprof events NAME` says of a card's events.
load common

@test "events says what each name takes in, side by side" {
    local takes='.rows[] | [.demand_reads, .software_prefetches, .hardware_prefetches, .writes]'
    equal "$(json "[$takes | join(\" \")]" events --pmu knc "DATA_READ_MISS, r10f6," hwp_l2miss)" \
        '["yes no no no","yes yes no no","no no yes no"]'
    holds 'all(.rows[]; .neighbours)' events --pmu knc
    run -0 micprof events --pmu knc LLC-load-misses
    contains "$output" "runs on counter 0 only"
    contains "$output" "Errata: A prefetch and a demand read of one line count as two"
    refuses 2 "exclude each other" micprof events --pmu knc --on model
    refuses 2 "'fill' matches" micprof events --pmu knc DATA_READ fill
}

@test "a code is explained under its event's name, and a repeat only once" {
    run -0 micprof events --pmu knc 0x10f6 r10f6
    equal "$(grep -c "Its name is L2_DATA_READ_MISS_MEM_FILL" <<<"$output")" 1
}

@test "a scope that nobody has published is not given as a fact" {
    contains "$(micprof events --pmu knc L2_READ_MISS)" "is taken to count for one thread"
    contains "$(micprof events --pmu knc DATA_PAGE_WALK)" "and counts for one thread"
}

@test "the list has the keys of every result" {
    holds '.complete and .lost == 0 and .samples == 0 and has("source") and has("event")' events --pmu knc
}

@test "a name like no other gets no suggestions" {
    refuses 2 "unknown event 'bogus'; \`micprof events\` lists them" micprof events --pmu knc bogus
}
