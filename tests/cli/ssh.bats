#!/usr/bin/env bats
# Recording through real ssh servers, over links that are good, slow and cut.
# shellcheck disable=SC2016,SC2154 # the far shell expands those, and remote.bash sets these

load common
load remote

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    make_account "$BATS_TEST_TMPDIR/far"
}

teardown() {
    stop_server
}

records_exactly() {
    start_server "$1"
    run -7 --separate-stderr micprof record "${on[@]}" -e page-faults -c 1 --copy "$PROGRAMS/relay" -- \
        sh -c './relay 3000; cat; echo "$1"; exit 7' - $'\'"\\ $x *\n\377' <<<input
    equal "$output" $'input\n\'"\\ $x *\n\377'
    equal "$(touches_by_image)" '{"relay":3000}'
    holds '.complete and .lost == 0' report
    equal "$(wc -l <"$far/calls")" 1
    is_tidy
}

@test "OpenSSH carries a recording, with streams, arguments and the exit status" {
    records_exactly openssh
}

@test "Dropbear carries a recording, with streams, arguments and the exit status" {
    records_exactly dropbear
}

survives_a_slow_link() {
    start_server "$1"
    through_link 1000000
    micprof record -q "${on[@]}" -e page-faults -c 1 -- "$REMOTE/relay" 100000
    equal "$(touches_by_image)" '{"relay":100000}'
    holds '.complete and .lost == 0' report
}

@test "a slow link to OpenSSH loses nothing" {
    survives_a_slow_link openssh
}

@test "a slow link to Dropbear loses nothing" {
    survives_a_slow_link dropbear
}

survives_a_cut() {
    start_server "$1"
    through_link
    micprof record -q "${on[@]}" -e page-faults --copy "$PROGRAMS/relay" -- sh -c \
        'trap "" TERM; /usr/bin/timeout 100 sleep 100 & echo $$ $! >"$HOME/pids"; ./relay 500; sleep 100' 2>log 3>&- &
    recorder=$!
    eventually test -s "$far/home/pids"
    eventually has_samples 0
    touch link-cut
    wait "$recorder" || status=$?
    equal "$status" 1
    contains "$(<log)" "micprof.data is incomplete: the link to far was lost"
    contains "$(<log)" "if the command wrote files, they are in far:"
    holds '.samples > 0 and (.complete | not)' report
    read -r shell grandchild <"$far/home/pids"
    eventually has_ended "$shell"
    eventually has_ended "$grandchild"
    eventually is_tidy
}

@test "SIGTERM to the agent ends the run, and leaves nothing on the target" {
    start_server openssh
    echo input >data
    run -1 micprof record -q "${on[@]}" --copy data -- sh -c \
        'echo $$ >~/pid; sleep 100 & read -r _; kill $PPID; wait' < <(eventually test -s micprof.data; echo)
    contains "$output" "micprof.data is incomplete: the link to far was lost"
    has_ended "$(<"$far/home/pid")"
    is_tidy
}

@test "a remote shell that is given a terminal is refused" {
    start_server openssh
    run -1 micprof record --on far --rsh ssh -- true
    contains "$output" "the shell on far was given a terminal"
    eventually is_tidy
}

@test "a cut link to OpenSSH leaves a capture, and nothing on the target" {
    survives_a_cut openssh
}

@test "a cut link to Dropbear leaves a capture, and nothing on the target" {
    survives_a_cut dropbear
}

@test "a link that stands still never stalls the program, and the loss is counted" {
    start_server openssh
    through_link
    events=page-faults,minor-faults,page-faults:uk,minor-faults:uk
    ((EUID == 0)) || events=page-faults,minor-faults
    micprof record -q "${on[@]}" -e "$events" -c 1 -- sh -c \
        'touch began; until [ -e go ]; do sleep 0.05; done; "$0" "$1"; echo done; touch ended' \
        "$PROGRAMS/relay" "$((EUID ? 4000000 : 2000000))" >output 3>&- &
    recorder=$!
    eventually test -e "$far/home/began"
    touch link-held "$far/home/go"
    until [[ -e $far/home/ended ]]; do sleep 0.1; done
    rm link-held
    wait "$recorder"
    equal "$(<output)" "done"
    holds ".complete and .lost > 0 and (.samples + .lost - $((EUID ? 4000000 : 2000000)) | . >= 0 and . < 50000)" report
}

@test "Ctrl-C reaches the command and not ssh" {
    start_server openssh
    set -m
    micprof record -q "${on[@]}" -- sh -c 'trap "echo caught; exit 9" INT; echo $$ >pid; sleep 100' >output 3>&- &
    recorder=$!
    eventually test -s "$far/home/pid"
    eventually pgrep -P "$(<"$far/home/pid")" -xf 'sleep 100'
    kill -INT -- "-$recorder"
    wait "$recorder" || status=$?
    equal "$status $(<output)" "9 caught"
    holds .complete report
}

@test "ssh's own errors are shown, and an unknown host key is refused" {
    start_server openssh
    : >"$far/known_hosts"
    refuses 1 "cannot reach a shell on far: ssh ended with status 255" micprof record "${on[@]}" -- true
    contains "$stderr" "Host key verification failed"
    [[ ! -e micprof.data ]]
}
