#!/usr/bin/env bats
# `micprof doctor` on this machine, and through remote shells that never leave it.
# shellcheck disable=SC2016,SC2154 # the remote shells have variables, and bats sets $output
load common
load doctor

@test "doctor finds no fault here, and its workload is sampled" {
    mkdir tmp
    TMPDIR=$PWD/tmp examine 0 micprof doctor --agent "$AGENTS/NO_PMU"
    equal "$(checks_that ok)" \
        "agent permissions descriptors locked-memory sample-rate other-profilers workload recording"
    says processor warning "no PMU, so time can be sampled, but not cache misses"
    says sample-rate ok "is $(LC_ALL=C sed -E ':a; s/([0-9])([0-9]{3})\b/\1,\2/; ta' \
        /proc/sys/kernel/perf_event_max_sample_rate)"
    says workload ok "all sums right"
    says recording ok "cpu-clock counted"
    equal "$(ls -A tmp)" ""
}

@test "doctor checks a remote target, leaves its input unread, and leaves nothing there" {
    mkdir far
    shell_that "echo welcome; TMPDIR=$PWD/far exec sh -c \"\$2\""
    {
        examine 0 micprof doctor --on far --rsh ./rsh
        equal "$(cat)" typed
    } <<<typed
    says link ok "far was ready after"
    contains "$(checks_that ok warning)" "link agent link-speed"
    says workload ok "all sums right"
    equal "$(ls -A far)" ""
}

@test "a target that does not answer is a fault of the link, with ssh's own words" {
    shell_that 'echo "Permission denied (publickey)." >&2; exit 255'
    examine 1 micprof doctor --on far --rsh ./rsh
    equal "$(checks_that fault skipped)" "link recording"
    says link fault "status 255 [Permission denied (publickey).]" "micctrl --sshkeys"
    examine 1 micprof doctor --on far --rsh ./missing
    says link fault "No such file" "./missing far true"
}

@test "an agent that does not run is told apart from the link" {
    shell_that
    examine 1 micprof doctor --on far --rsh ./rsh --agent /bin/false
    equal "$(checks_that ok) / $(checks_that fault)" "link / agent"
    says agent fault "/bin/false does not run on far" "name it with --agent"
}

@test "a link that changes bytes is a fault" {
    shell_through 'if passed <= 500000 < passed + len(piece): piece[500000 - passed] ^= 1'
    examine 1 micprof doctor --on far --rsh ./rsh
    says link-speed fault "did not come back as it was sent"
}

@test "a ban on perf events is a fault, in record's words" {
    examine 1 deny_perf micprof doctor
    says permissions fault "perf events are refused" "a seccomp filter"
    says recording skipped "nothing was run"
}

@test "a workload that cannot run is a fault, with what it said" {
    printf '#!/bin/sh\nexec prlimit --as=%d %q "$@"\n' $((100 << 20)) "$AGENTS/NO_PMU" >agent
    chmod +x agent
    examine 1 micprof doctor --agent ./agent
    says workload fault "status 1 [gather: there is no memory for 131072 KiB more]"
}

@test "text, CSV and -o hold the same checks" {
    run -1 --separate-stderr deny_perf micprof doctor
    equal "$stderr" ""
    contains "${lines[0]}" "finds 1 fault and"
    contains "$(grep '^permissions' <<<"$output")" "FAULT"
    contains "$output" "refused. Remedy: a seccomp filter"
    run -1 deny_perf micprof doctor --format csv -o result.csv
    equal "$output" ""
    equal "$(head -n 1 result.csv)" check,status,finding,remedy,version,target,source,event,lost,complete
    equal "$(grep -c ^permissions,fault, result.csv)" 1
    refuses 2 "name the target with --on mic0" micprof doctor mic0
    refuses 2 "the model has no link" micprof doctor --on model
}

@test "doctor and calibrate refuse a bad -o before they start on the target" {
    shell_that "touch reached"
    for command in doctor calibrate; do
        refuses 1 "cannot write no/result" micprof "$command" --on far --rsh ./rsh -o no/result
    done
    [[ ! -e reached ]]
}

@test "a narrow terminal gets every word of a remedy" {
    deny_perf micprof doctor >wide || true
    script -qc "stty cols 60; deny_perf micprof doctor" /dev/null | sed 's/\x1b[^m]*m//g; s/\r//' >narrow
    (($(wc -L <narrow) <= 60))
    equal "$(tr -d ' \n' <narrow)" "$(tr -d ' \n' <wide)"
}

@test "a signal ends doctor with no result" {
    shell_that 'touch called; exec cat >/dev/null'
    micprof doctor --on far --rsh ./rsh >result 2>errors &
    eventually test -e called
    kill -TERM $!
    local status=0
    wait $! || status=$?
    equal "$status $(cat result errors)" "1 micprof: interrupted"
}
