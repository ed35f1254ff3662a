#!/usr/bin/env bats
# micprof on a terminal of 80 by 24, under an interactive shell.

load common
load terminal

@test "the command keeps the terminal: it reads keys, and Ctrl-C reaches it once" {
    cat >app <<'END'
#!/bin/bash
trap 'echo interrupt >>log' INT
read -r line </dev/tty
echo "$line" >>log
until [[ -e stop ]]; do sleep 0.02; done
exit 5
END
    chmod +x app
    enter 'micprof record -- ./app; echo status $?'
    eventually screen_has 'samples, 0 lost'
    enter hello
    eventually grep -qs hello log
    terminal send-keys C-c
    eventually grep -q interrupt log
    sleep 0.2
    touch stop
    eventually screen_has 'status 5'
    run ! screen_has 'samples, 0 lost'
    equal "$(xargs <log)" "hello interrupt"
}

@test "Ctrl-C reaches a command that has a process group of its own" {
    enter 'micprof record -- timeout 60 sleep 60'
    eventually screen_has 'samples, 0 lost'
    terminal send-keys C-c
    eventually screen_has 'wrote micprof.data'
    holds '.complete' report
}

@test "Ctrl-C ends a shell's loop, after the capture and the summary" {
    enter "bash -c 'for i in 1 2; do micprof record -o \$i.data -- sleep 60; done'; echo status \$?"
    eventually screen_has 'samples, 0 lost'
    terminal send-keys C-c
    eventually screen_has 'cpu-clock (timer)\|(PMU)'
    enter 'touch prompt'
    eventually test -e prompt
    screen_has 'the command was ended by signal 2'
    holds '.complete' report 1.data
    [[ ! -e 2.data ]]
}

@test "the last line is given back on each Ctrl-Z, and when micprof is killed" {
    enter 'micprof record -- sleep 60'
    for _ in 1 2; do
        eventually scrolls_down_to 22
        terminal send-keys C-z
        eventually scrolls_down_to 23
        enter fg
    done
    eventually scrolls_down_to 22
    kill -KILL "$(pgrep -P "$(terminal display-message -p '#{pane_pid}')" micprof)"
    eventually scrolls_down_to 23
}

@test "the process that would give it back heeds SIGTERM, which a killed agent's orphans get" {
    enter 'micprof record -- sleep 60'
    eventually scrolls_down_to 22
    recorder=$(pgrep -P "$(terminal display-message -p '#{pane_pid}')" micprof)
    heir=$(pgrep -P "$recorder" -x sh)
    kill "$heir"
    eventually has_ended "$heir"
}

@test "no row wraps, and cut names keep their line and region" {
    source=a_source_file_with_a_name_that_goes_on_and_on.c
    name=_ZN9numerical14linear_algebra5relaxISt6vectorIdSaIdEEEEvRT_RKS5_m._omp_fn
    for region in 0 1; do
        echo "static char pages${region}[500 << 12]; void f$region(void) __asm__(\"$name.$region\");" \
            "void f$region(void) { for (int i = 0; i < 500; i++) pages${region}[i << 12] = 1; }"
    done >"$source"
    echo 'int main(void) { f0(); f1(); }' >>"$source"
    gcc -g "$source" -o app
    micprof record -q -e page-faults -c 1 -- ./app
    enter 'micprof report --top 2; micprof report --by insn; micprof events --pmu knc fill; touch shown'
    eventually test -e shown
    eventually screen_has L2_CODE_READ_MISS_CACHE_FILL
    terminal capture-pane -p -S - -J | sed 's/ *$//' | grep -v 'touch shown' >screen
    (($(LC_ALL=C.UTF-8 wc -L <screen) <= 80))
    grep -E 'store .* a_sou.*….*on\.c:1 .*relax.*_omp_fn\.0$' screen
    grep -E 'store .* a_sou.*….*on\.c:2 .*relax.*_omp_fn\.1$' screen
    grep -E "^$source:1  static char.*…$" screen
    grep ^L2_DATA_WRITE_MISS_CACHE_FILL screen
    contains "$(micprof report)" "$source:1  void numerical::linear_algebra::relax<std::vector"
}
