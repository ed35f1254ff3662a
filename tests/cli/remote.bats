#!/usr/bin/env bats
# What a command on a remote target gets, and what it leaves.
# shellcheck disable=SC2016,SC2154 # the far shell expands those, and remote.bash sets these

load common
load remote

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset SINK_LD_LIBRARY_PATH MIC_LD_LIBRARY_PATH
    make_account "$BATS_TEST_TMPDIR/far"
    card=("${on[@]}" --agent "$AGENTS/CARD" -e page-faults -c 1)
}

far_output() {
    micprof record -q "${on[@]}" "$@" 2>/dev/null
}

replace_applet() {
    rm "$far/bin/$1"
    printf '#!/bin/sh\n%s\n' "$2" >"$far/bin/$1"
    chmod +x "$far/bin/$1"
}

@test "the agent is chosen by the target's machine, and kept in a private folder" {
    ln -sf /bin/sh "$far/bin/sh" # BusyBox's own shell would not look for the applets
    replace_applet uname 'echo k1om'
    replace_applet wc "busybox tee $PWD/sent | busybox wc -c; stat -c %a $far/tmp/* >$PWD/mode; chmod -x $far/tmp/*/*"
    run -1 micprof record "${on[@]}" -- true
    contains "$output" "the agent was sent to far, but did not start there"
    cmp sent "$MICPROF_BUILD/lib/micprof/agent-k1om"
    equal "$(<mode)" 700
    is_tidy
    replace_applet uname 'echo aarch64'
    refuses 1 "far is a machine of type 'aarch64'" micprof record "${on[@]}" -- true
    is_tidy
}

@test "a login shell that is no Bourne shell, or gives no shell at all" {
    printf '#!/bin/sh\nexec tcsh -fc "$2"\n' >csh
    printf '#!/bin/sh\necho This account is closed.; exit 1\n' >closed
    chmod +x csh closed
    equal "$(micprof record -q --on far --rsh ./csh -- echo 'hi!' 2>/dev/null)" 'hi!'
    refuses 1 "ended with status 1, after printing: This account is closed." \
        micprof record --on far --rsh ./closed -- true
    refuses 1 "no-such-ssh" micprof record --on far --rsh no-such-ssh -- true
    refuses 2 "--on takes" micprof record --on -oProxyCommand=x -- true
}

@test "the target's topology is its own" {
    micprof record -q -o local.data -- true
    HWLOC_SYNTHETIC='core:3 pu:2' far_output -- true
    equal "$(json '[.rows[] | [.cpu, .core]]' report --by cpu)" \
        "$(json '[.rows[] | [.cpu, .core]]' report local.data --by cpu)"
}

@test "OpenMP and MKL settings are forwarded, and nothing else unasked" {
    export OMP_NUM_THREADS=5 KMP_AFFINITY=compact MKL_CBWR=x SECRET=s ASKED='a b'
    equal "$(far_output --env ASKED --env OMP_NUM_THREADS=7 --env HOME=/ -- sh -c \
        'echo "$OMP_NUM_THREADS $KMP_AFFINITY $MKL_CBWR [$SECRET] $ASKED $HOME"')" "7 compact x [] a b /"
    grep -qa OMP_NUM_THREADS=7 micprof.data
    refuses 2 "--env UNSET: it is not set here" micprof record --env UNSET -- true
}

launches_as_asked() {
    equal "$(micprof record -q "$@" --cwd "$far/bin" --stack 3M --env A=1 -- \
        sh -c 'echo $(pwd -P) $(ulimit -s) $A' 2>/dev/null)" "$(realpath "$far/bin") 3072 1"
    refuses 1 "cannot start the command in /no/such" micprof record "$@" --cwd /no/such -- true
}

@test "--cwd, --stack and --env work here and there" {
    launches_as_asked
    launches_as_asked "${on[@]}"
    refuses 2 "give a unit" micprof record --stack 8192 -- true
    refuses 2 "such as 512M" micprof record --stack big -- true
}

@test "large streams pass in both directions, apart or together" {
    head -c 30000000 /dev/urandom >input
    far_output -- cat <input >output
    cmp input output
    equal "$(micprof record -q "${on[@]}" -e page-faults -- sh -c 'echo 1; echo 2 >&2; echo 3' 2>&1 | tail -n 3 | xargs)" "1 2 3"
    far_output -- true <input
}

@test "a reader that goes away ends the command with SIGPIPE" {
    far_output -- yes | head -n 1
    equal "${PIPESTATUS[0]}" 141
    holds .complete report
}

@test "output that cannot be written is reported, and a stalled reader does not outlast SIGTERM" {
    micprof record -q "${on[@]}" -- echo result >/dev/full 2>log
    contains "$(<log)" "some of the command's output is lost: No space left on device"

    mkfifo stalled
    exec 5<>stalled
    micprof record -q "${on[@]}" -- sh -c 'head -c 2000000 /dev/zero; touch written; sleep 100' >stalled 2>log 3>&- &
    eventually test -e "$far/home/written"
    kill -TERM $!
    eventually has_ended $!
    contains "$(<log)" "nothing read the rest of the command's output"
    holds .complete report
}

@test "the target is tidied even if micprof and the remote shell are killed" {
    micprof record -q "${on[@]}" -- sh -c 'echo $$ >pid; sleep 100' 2>log 3>&- &
    eventually test -s "$far/home/pid"
    kill -KILL $!
    eventually is_tidy
    has_ended "$(<"$far/home/pid")"
}

@test "at a terminal, the command has one too" {
    contains "$(script -qec "micprof record -q ${on[*]@Q} -- sh -c '[ -t 1 ] && echo is-a-\$((1+1))'" /dev/null)" is-a-2
    far_output -- sh -c '[ ! -t 1 ]'
}

@test "copies go again, and what the command writes stays" {
    mkdir -p inputs/deep
    echo a >inputs/deep/kept
    echo b >changed
    equal "$(far_output --copy inputs --copy changed -- cat inputs/deep/kept changed | xargs)" "a b"
    is_tidy
    run -0 micprof record -q "${on[@]}" --copy inputs --copy changed -- sh -c 'echo c >changed; echo d >inputs/new'
    folder=$(realpath "$far"/tmp/*)
    contains "$output" "what the command wrote is in far:$folder"
    equal "$(cd "$folder" && grep -r . | sort | xargs)" "changed:c inputs/new:d"
    equal "$(stat -c %a "$folder")" 700
}

@test "a changed copy stays though its size and time are the same, as after a mapped write on tmpfs" {
    echo old >data
    far_output --copy data -- sh -c '/bin/touch -r data ~/then; echo new >data; /bin/touch -r ~/then data'
    equal "$(cat "$far"/tmp/*/data)" new
}

@test "a folder that may not be read is a failure, not wrong usage" {
    enter_public_folder
    printf '#!/bin/sh\nexec sh -c "$2"\n' >here
    chmod a+rx here
    mkdir -m 755 inputs
    mkdir -m 0 inputs/closed
    refuses 1 inputs/closed as_user bin/micprof record --on far --rsh ./here --copy inputs -- true
}

@test "a link that loops is not copied" {
    mkdir -p inputs/deep
    ln -s .. inputs/deep/up
    refuses 1 "cannot copy inputs/deep/up: it is a link to a folder that holds it" \
        micprof record "${on[@]}" --copy inputs -- true
    is_tidy
}

@test "a command that fails is told of an input that was not copied" {
    mkdir inputs
    touch first inputs/second
    run -1 micprof record -q "${on[@]}" --copy first -- cat first ./inputs/second
    contains "$output" "inputs/second is on this machine, and was not copied to far. If the command reads it, add --copy inputs"
    run -1 micprof record -q "${on[@]}" --copy first --copy inputs/ -- cat first inputs/second absent
    lacks "$output" --copy
}

@test "a copy never replaces what is on the target" {
    echo theirs >"$far/home/data"
    echo ours >data
    refuses 1 "is not replaced" micprof record "${on[@]}" --cwd "$far/home" --copy data -- true
    equal "$(<"$far/home/data")" theirs
    refuses 2 "--copy absent: No such file" micprof record "${on[@]}" --copy absent -- true
}

@test "a card's program is copied with its libraries, and keeps their local names" {
    mkdir sink mic
    cp "$REMOTE/libouter.so" "$REMOTE/x86/libinner.so" sink
    cp "$REMOTE/libinner.so" mic
    export SINK_LD_LIBRARY_PATH=$PWD/sink MIC_LD_LIBRARY_PATH=$PWD/mic
    equal "$(micprof record -q "${card[@]}" -- "$REMOTE/app.mic" 900 2>/dev/null)" result
    equal "$(json '.rows[0] | "\(.image) \(.function) \(.samples)"' report --by function)" "$PWD/mic/libinner.so touch_pages 900"
    is_tidy

    micprof record -q "${card[@]}" -- "$REMOTE/app.mic" 1 out.txt
    equal "$(ls "$far"/tmp/*)" out.txt

    unset MIC_LD_LIBRARY_PATH
    refuses 1 "have a k1om build of libinner.so (for libouter.so)." \
        micprof record "${card[@]}" -- "$REMOTE/app.mic" 1
}

@test "k1om files in --copy bring their libraries, and are found from any folder" {
    equal "$(SINK_LD_LIBRARY_PATH=$REMOTE micprof record -q "${card[@]}" --copy "$REMOTE/app.mic" -- env ./app.mic 1 2>/dev/null)" result
    equal "$(micprof record -q "${card[@]}" --cwd "$far/home" --copy "$REMOTE/libouter.so" \
        --copy "$REMOTE/libinner.so" -- "$REMOTE/app.mic" 1 2>/dev/null)" result
    equal "$(ls "$far/home")" ""
    is_tidy
}

@test "a target that calls itself k1om is taken for a card" {
    ln -sf /bin/sh "$far/bin/sh"
    replace_applet uname 'echo k1om'
    refuses 1 "have a k1om build of libouter.so (for app.mic)." \
        micprof record "${on[@]}" --agent "$MICPROF_BUILD/lib/micprof/agent-x86_64" -- "$REMOTE/app.mic"
}

@test "a program in the wrong place gets the way to the right one" {
    refuses 1 "is built for a Xeon Phi card, and far is an x86_64 machine" \
        micprof record "${on[@]}" -- "$REMOTE/app.mic"
    cp "$PROGRAMS/relay" .
    refuses 1 "use --copy ./relay -- ./relay" micprof record "${on[@]}" -- ./relay
    refuses 1 "not built for the card. If it offloads, add --offload" micprof record "${card[@]}" -- ./relay
    refuses 1 "absent: command not found on far" micprof record "${on[@]}" -- absent
    run -1 micprof record "${on[@]}" --agent /no/agent -- true
    contains "$output" "/no/agent does not run on far"
    is_tidy
}

@test "Ctrl-C ends a connection that never answers" {
    printf '#!/bin/sh\necho $$ >pid\nexec sleep 100\n' >silent
    chmod +x silent
    micprof record --on far --rsh ./silent -- true 2>log 3>&- &
    eventually test -s pid
    kill -TERM $!
    wait $! || status=$?
    equal "$status $(<log)" "143 micprof: interrupted before the recording began"
    has_ended "$(<pid)"
}

@test "a command that ignores Ctrl-C is given up at the second" {
    micprof record -q "${on[@]}" -- sh -c 'trap "" INT; echo $$ >pid; sleep 100' 2>log 3>&- &
    eventually test -s "$far/home/pid"
    kill -INT $!
    eventually grep -q "another Ctrl-C gives up" log
    kill -INT $!
    wait $! || status=$?
    equal "$status" 1
    contains "$(<log)" "incomplete: gave up waiting for far"
    eventually has_ended "$(<"$far/home/pid")"
}

@test "the events of a target are listed" {
    holds '[.rows[].name] | index("HWP_L2MISS")  != null' events "${on[@]}" --agent "$AGENTS/CARD"
}
