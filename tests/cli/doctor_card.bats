#!/usr/bin/env bats
# `micprof doctor` on scripted cards, healthy and not.
load common
load doctor
load ../card_kernel/card

# card LINE...: one busy thread on a small card, unless the lines say otherwise.
card() {
    touch coi_daemon
    scenario "cores 3" "rate 0x16 3e8" "rate 0x0 5e7" "rate $FILLS 2e6" "rate $CODE_FILLS 1e3" \
        "lasts 0.2" "$@"
}

daemon_of() {
    echo "process 900 $1 $PWD/coi_daemon"
}

@test "a healthy card of 61 cores passes every check" {
    scenario "uid 0" "threads 244" "rate 0x16 3e8" "rate 0x0 5e7" "rate $FILLS 2e6" "lasts 0.05"
    examine 0 on_card doctor
    says processor ok "Knights Corner, 61 cores, 244 CPUs"
    says descriptors ok "1,024, which is 4 for each CPU"
    says recording ok "on 244 of 244 CPUs; 0 lost"
    contains "$(checks_that ok)" "counter-0 counter-1 both-counters"
}

@test "root sees which events reach idle siblings, and that the code fill needs counter 0" {
    card "uid 0" "lasts 2" "file /dev/mic/scif ''" "$(daemon_of 400)"
    examine 0 on_card doctor
    equal "$(checks_that warning skipped)" ""
    says scif note "/dev/mic/scif has mode 0444"
    says code-fill note "and 0 on counter 1, so it does need counter 0"
    jq -r '.rows[] | select(.check == "idle-siblings") | .finding' doctor.json >siblings
    equal "$(wc -l <siblings)" 6
    grep -qE '^INSTRUCTIONS_EXECUTED: 0.0% .* user mode, and 0.0% ' siblings
    grep -qE '^CPU_CLK_UNHALTED: 0.0% .* user mode, and 100.0% ' siblings
}

@test "an event that turns up on the wrong threads is a warning" {
    card "uid 0" "lasts 2" "threads 4" "rate 0x16 3e8" "rate 0x0 5e7" "rate $FILLS 2e6"
    examine 0 on_card doctor
    says idle-siblings warning L2_DATA_READ_MISS_MEM_FILL "takes this event for a thread's own"
}

@test "a user is told what needs root, and whose the offloaded processes are" {
    card "$(daemon_of 400)" "file /etc/passwd 'micuser:x:400:400::/:/bin/false\n'"
    examine 0 on_card doctor
    says permissions ok "perf_event_paranoid is 1; this account may sample its own programs, kernel"
    says idle-siblings skipped "idle siblings" "as root"
    says offload warning "--offload will not work" "will run the card's process as micuser"
    card "$(daemon_of 500)"
    examine 0 on_card doctor
    says offload ok "the daemon runs"
    card
    examine 0 on_card doctor
    says offload warning "--offload will not work" "no offload daemon (coi_daemon) runs"
}

@test "a counter that stays at zero is a fault" {
    card "counter 0 gain 0"
    examine 1 on_card doctor
    equal "$(checks_that fault)" "recording counter-0"
    says counter-0 fault "INSTRUCTIONS_EXECUTED stayed at zero" "-e cpu-clock"
    card "counter 1 gain 0"
    examine 1 on_card doctor
    equal "$(checks_that fault)" counter-1
    says counter-1 fault "stayed at zero" "one event at a time"
}

@test "a counter that never overflows is a fault" {
    local counter
    for counter in 0 1; do
        card "counter $counter never-overflows"
        examine 1 on_card doctor
        says "counter-$counter" fault "gave 0 samples, where"
        says "counter-$((1 - counter))" ok "INSTRUCTIONS_EXECUTED counted"
    done
}

@test "counters that disagree, or fail only together, are faults" {
    card "counter 1 gain 2"
    examine 1 on_card doctor
    says counter-1 fault "2.00 times counter 0's count"
    card "counter 1 overflows-only-alone"
    examine 1 on_card doctor
    equal "$(checks_that fault)" both-counters
    says both-counters fault "gave 0 samples, where" "one event at a time"
}

@test "other profilers are found" {
    card "file /proc/modules 'micscif 1 0 - Live 0x0\nsep3_15 45 0 - Live 0x0\nseparate 1 0\n'"
    examine 0 on_card doctor
    says other-profilers warning "loaded: sep3_15." "rmmod sep3_15"
    card "busy 1"
    examine 1 on_card doctor
    says other-profilers fault "has reserved the counters" "unload its driver"
    card "rival $FILLS"
    examine 1 on_card doctor
    says recording fault "never got a counter" "Stop any other profiler"
}

@test "limits that are too low are named with their remedies" {
    card "hard-descriptors 48" "soft-descriptors 32" "mlock-kb 64" "max-sample-rate 500"
    examine 1 on_card doctor
    says descriptors fault "48, which is 1 for each CPU" "need 49 file descriptors"
    says locked-memory warning "perf_event_mlock_kb is 64" "kernel.perf_event_mlock_kb=516"
    says sample-rate warning "is 500" "kernel.perf_event_max_sample_rate=100000"
    card "hard-descriptors 49" "soft-descriptors 32"
    examine 0 on_card doctor
    says recording ok "0 lost"
}

@test "a link too slow for a card is a warning, and the card's workload is sent over it" {
    card "cores 61" "lasts 0.05"
    shell_through 'time.sleep(len(piece) / 1.5e6)'
    examine 0 on_card doctor --on card --rsh ./rsh
    says link-speed warning "two events at 1 kHz on 244 CPUs need 1.9 MiB/s" "a larger -c"
    says recording ok "L2_DATA_READ_MISS_MEM_FILL counted"
}

@test "events lists those of the target" {
    card
    shell_through pass
    run -0 on_card events --on card --rsh ./rsh
    equal "$output" "$(micprof events --pmu knc)"
}
