#!/usr/bin/env bats
# record --live, on a terminal of 80 by 24 under an interactive shell.
# shellcheck disable=SC2016,SC2154 # that shell expands the commands; other files set the variables

load common
load terminal
load growing
load pictures
load remote

FAULTS='micprof record --live -e page-faults -c 1'

shows() {
    terminal capture-pane -p | grep -qE "$1"
}

is_gone() {
    ! terminal capture-pane -p -S - | grep -E 'samples, [0-9,]+ lost|for each hardware thread'
}

# The whole screen scrolls again, and no part of the view is on it or in its history.
is_restored() {
    eventually scrolls_down_to $(($(terminal display-message -p '#{pane_height}') - 1))
    eventually is_gone
}

recorder() {
    pgrep -P "$(terminal display-message -p '#{pane_pid}')" micprof
}

# follows_app OPTION...
follows_app() {
    make_app
    enter "stty -g >before; $FAULTS $* -- $PWD/app; echo \$? >status; stty -g >after"
    eventually shows ' 500 +store .* app.c:3 +first$'
    shows '^page-faults \(software\)'
    shows '^thread 0 '
    enter typed
    eventually shows ' 2,000 +store .* app.c:4 +second$'
    shows ' 500 +store .* first$'
    terminal send-keys C-d
    eventually test -s after
    is_restored
    equal "$(<status)" 7
    cmp before after
    equal "$(terminal capture-pane -p -S - | grep ^out)" "$(seq -f 'out %g typed' 0 99)"
}

@test "the view follows the samples, and the command keeps its input and all its output" {
    follows_app
}

@test "so it does on a remote target" {
    make_account "$PWD/far"
    follows_app --on far --rsh "'$far/rsh $far'"
}

@test "244 threads of the model fit in 80 by 24, and Ctrl-C clears them away" {
    printf '%s\n' '#include <pthread.h>' 'static volatile char pages[244][32][4096]; static pthread_barrier_t all;' \
        'void *work(void *n) { pthread_barrier_wait(&all); for (;;) for (int i = 0; i < 32; i++) pages[(long)n][i][i * 64]; }' \
        'int main(void) { pthread_t id; pthread_barrier_init(&all, 0, 244);' \
        '    for (long n = 1; n < 244; n++) pthread_create(&id, 0, work, (void *)n);' \
        '    work(0); }' >crowd.c
    gcc -g -pthread crowd.c -o crowd
    enter 'micprof record --live --on model -c 1 -- ./crowd'
    eventually shows ' on the model, .* samples'
    eventually shows ' crowd.c:3 +work$'
    for thread in 0 1 2 3; do
        eventually shows "^thread $thread [0-9]{61}$"
    done
    shows 'a model, not a measurement'
    terminal send-keys C-c
    eventually screen_has 'wrote micprof.data'
    is_restored
}

# bats test_tags=alone
@test "Ctrl-Z and fg, new sizes and a tiny window leave one view, and SIGTERM none" {
    make_app
    enter "$FAULTS -- ./app"
    eventually shows 'first$'
    terminal send-keys C-z
    eventually shows Stopped
    is_restored
    enter fg
    eventually shows 'first$'

    agent=$(pgrep -P "$(recorder)" agent)
    kill -STOP "$agent" # so that only a new size brings a redraw
    terminal resize-window -x 100 -y 40
    eventually eval '(($(terminal display-message -p "#{scroll_region_lower}") < 39))'
    terminal resize-window -x 100 -y 8
    eventually scrolls_down_to 1
    eventually shows 'first$'
    run -1 shows '^thread 0'
    terminal resize-window -x 100 -y 2
    eventually is_gone
    terminal resize-window -x 100 -y 24
    eventually shows '^thread 0'
    equal "$(terminal capture-pane -p -S - | grep -c 'samples, 0 lost')" 1

    kill -CONT "$agent"
    kill -TERM "$(recorder)"
    eventually screen_has 'ended by signal 15'
    is_restored
}

@test "the terminal is restored after SIGHUP, an agent's death and SIGKILL" {
    for ending in 'kill -HUP $(recorder)' 'kill -KILL $(pgrep -P $(recorder) agent)' 'kill -KILL $(recorder)'; do
        enter "$FAULTS -- sleep 60"
        eventually shows ^SHARE
        eval "$ending"
        eventually eval '! recorder'
        is_restored
    done
    screen_has 'the agent ended unexpectedly'
}

@test "a terminal that is stopped holds up no sample" {
    make_app
    mkfifo input
    enter "$FAULTS -- sh -c 'exec ./app <>input >/dev/null 2>&1'"
    eventually shows 'first$'
    terminal send-keys C-s
    eventually eval 'grep -qs "^1 0x2 " /proc/$(recorder)/task/*/syscall' # a write to standard error waits
    echo go >input
    eventually holds '.rows[0] | .function == "second" and .samples == 2000' report
    run -1 shows 'second$'
    terminal send-keys C-q
    eventually shows 'second$'
}

@test "hostile names stay text, and no row wraps in a narrow window" {
    record_hostile
    ln -s "./$HOSTILE" link
    terminal resize-window -x 200 -y 24
    enter "$FAULTS -q -- sh -c './link; exec sleep 60'"
    eventually shows ' store .* =<b id=x>.*\\x1b\[2J\\x9b\\u202e.*\.c:4 +<b id=x>.*\\x1b\[2J'
    screen_has 'sleep 60'
    terminal resize-window -x 30 -y 24
    eventually shows '^micprof: .*…$'
    eventually eval 'terminal capture-pane -p | tail -n +$(($(terminal display-message -p "#{scroll_region_lower}") + 2)) >view
        grep -q "^micprof: .*…$" view'
    (($(LC_ALL=C.UTF-8 wc -L <view) < 30))
    grep -E '^SHARE +EVENTS +SOURCE' view
}

@test "with no terminal it records all the same, and says so" {
    run -0 --separate-stderr micprof record --live -q -e cpu-clock -- echo own
    equal "$output" own
    equal "$stderr" 'micprof: no live view: standard error is no terminal that can be redrawn; `micprof report` reads a capture while it grows'
    holds .complete report
    refuses 2 'needs a regular file' micprof record --live -o /dev/null -- true

    make_app
    enter "$FAULTS -- ./app >out"
    eventually shows 'first$'
    enter typed
    terminal send-keys C-d
    eventually screen_has 'wrote micprof.data'
    equal "$(<out)" "$(seq -f 'out %g typed' 1 2 99)"
}
