#!/usr/bin/env bats
# Each mistake gets one message that names its cause, and costs no earlier capture.

load common

@test "a command that cannot run" {
    refuses 1 "no-such-command: command not found" micprof record -- no-such-command
    refuses 1 "./absent: No such file" micprof record -- ./absent
    touch plain
    refuses 1 "Permission denied" micprof record -- ./plain
    printf '#!/no/shell\n' >script
    chmod +x script
    refuses 1 "interpreter or loader is missing" micprof record -- ./script
    refuses 1 "no program for this machine" micprof record -- "$BINARIES/knc"
    run ! compgen -G "micprof.data*"
}

@test "an unknown event comes with the nearest names" {
    refuses 2 "page-faults" micprof record -e page-fautls -- touch ran
    refuses 2 "L2_DATA_READ_MISS_MEM_FILL" micprof events --pmu knc L2_DATA_READ_MIS_MEM_FILL
    [[ ! -e ran ]]
}

@test "a card's event on another CPU says what to use" {
    refuses 2 "cpu-clock" micprof record --agent "$AGENTS/NO_PMU" -e L2_DATA_READ_MISS_MEM_FILL -- true
    refuses 2 "no PMU" micprof record --agent "$AGENTS/NO_PMU" -e cycles -- true
}

@test "a container's filter is told from perf_event_paranoid" {
    refuses 1 "seccomp filter" deny_perf micprof record -- true
    lacks "${stderr:-}" paranoid
    (($(cat /proc/sys/kernel/perf_event_paranoid) > 0)) || return 0
    enter_public_folder
    refuses 1 "perf_event_paranoid is" as_user bin/micprof record -a -- true
    lacks "${stderr:-}" seccomp
}

@test "a process that is not there, or is someone else's" {
    refuses 1 "there is no process 4194303" micprof record -p 4194303
    enter_public_folder
    refuses 1 "process 1 belongs to another user" as_user bin/micprof record -p 1
}

@test "too few descriptors: the soft limit is raised, and the hard one is named" {
    enter_public_folder
    as_user prlimit --nofile=13:4096 bin/micprof record -q -e page-faults,cpu-clock,minor-faults -- true
    refuses 1 "file descriptors, and the hard limit (ulimit -Hn) is 20" \
        as_user prlimit --nofile=20 bin/micprof record -- true
    lacks "${stderr:-}" -C
}

@test "rings shrink to fit the locked-memory limit, with a notice" {
    enter_public_folder
    run -0 as_user prlimit --memlock=0 bin/micprof record -m 4096 -- true
    contains "$output" "rings shrank from 4096"
}

@test "an output that cannot be written is found before the command runs" {
    refuses 1 "cannot write absent/capture: No such file" micprof record -o absent/capture -- touch ran
    refuses 1 "cannot write .: Is a directory" micprof record -o . -- touch ran
    [[ ! -e ran ]]
}

@test "a full disk lets the command finish, and says so" {
    run -1 micprof record -o /dev/full -- sh -c 'sleep 0.2; touch finished'
    contains "$output" "No space left"
    [[ -e finished ]]
    micprof record -q -- true
    refuses 1 "No space left" micprof report -o /dev/full
}

@test "a file that is no capture" {
    head -c 100 /dev/zero >zeroes
    : >empty
    for command in report heatmap; do
        refuses 1 "zeroes: not a" micprof "$command" zeroes
        refuses 1 "empty" micprof "$command" empty
        refuses 1 "a directory" micprof "$command" .
        refuses 1 "absent: No such file" micprof "$command" absent
        refuses 1 "run \`micprof record\` first" micprof "$command"
    done
    refuses 1 "zeroes: not a" micprof gathers zeroes
}

@test "a run that cannot start leaves the earlier capture where it is" {
    micprof record -q -- relay 10
    cp micprof.data expected
    run ! micprof record -- no-such-command
    run ! micprof record -e no-such-event -- true
    run ! deny_perf micprof record -- true
    cmp micprof.data expected
    equal "$(echo micprof.data*)" micprof.data
}

@test "commands that fail never push the last good capture out" {
    micprof record -q -- relay 10
    cp micprof.data expected
    run -1 micprof record -- false
    contains "$output" "the earlier one is micprof.data.old"
    run -1 micprof record -- false
    cmp micprof.data.old expected
}

@test "good runs keep one earlier capture" {
    micprof record -q -- true
    micprof record -q -- relay 10
    cp micprof.data expected
    micprof record -q -- true
    cmp micprof.data.old expected
    equal "$(echo micprof.data*)" "micprof.data micprof.data.old"
}

@test "a report is never written over a capture" {
    micprof record -q -- true
    refuses 2 "would overwrite" micprof report -o micprof.data
    holds '.complete' report
}

@test "wrong usage" {
    refuses 2 "no command 'repotr'" micprof repotr
    refuses 2 "nothing to record" micprof record
    refuses 2 "exclude each other" micprof record -c 5 -F 5 -- true
    refuses 2 "-c takes a whole number" micprof record -c 0 -- true
    refuses 2 "-C takes a list" micprof record -C 3-1 -- true
    refuses 2 "CPU 9000, which is not online" micprof record -C 9000 -- true
    micprof record -q -e cpu-clock -- true
    refuses 2 "--by takes one of" micprof report --by colour
    refuses 2 "does not end after it starts" micprof report --time 2,1
    refuses 2 "starts after the run" micprof report --time 100,
    refuses 2 "there are samples of: cpu-clock" micprof report -e page-faults
}

@test "a recording replaces nothing but a capture" {
    echo 'int main;' | tee src.c >micprof.data.old
    refuses 2 "src.c is not a micprof capture" micprof record -o src.c -- touch ran
    [[ ! -e ran ]]
    : >micprof.data
    micprof record -q -- true
    for size in 40 3; do
        truncate -s "$size" micprof.data
        micprof record -q -- true
    done
    equal "$(cat src.c micprof.data.old)" $'int main;\nint main;'
}

@test "a recording does not go to the command's own streams" {
    refuses 2 "standard output" micprof record -o /dev/stdout -- true
    run -2 sh -c 'micprof record -o /dev/stdout -- true >log'
    run -2 sh -c 'micprof record -o /dev/stderr -- true 2>log'
    equal "$(echo log*)" log
    micprof record -o /dev/null -- true >/dev/null
}

@test "events says that a filter hides the PMU" {
    run -0 deny_perf micprof events
    contains "$output" "whether there is a PMU is not known: a seccomp filter"
    lacks "$output" "By default"
}

@test "a binary has no samples to choose from" {
    for option in --tid=1 --time=1,2 -C0 -ecpu-clock; do
        refuses 2 "is a binary" micprof gathers "$BINARIES/knc" "$option"
    done
}
