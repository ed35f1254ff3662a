#!/usr/bin/env bats
# Crafted captures and a lying agent reach nothing of the host's. docs/limits.md has the promises.
# shellcheck disable=SC2016 # the shell's own syntax is the test input
load common

SECRET=hunter2

# A project to work in, and beside it what must stay private.
setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir -p project/.git outside project2 || return
    tee outside/key.c project2/key.c project/.git/key.c <<<"$SECRET" >/dev/null
    echo "the project's own line" >project/own.c
    mkfifo outside/fifo project/fifo.c
    ln -s ../outside project/folder
    ln -s ../outside/key.c project/link.c
    ln -s /dev/zero project/zero.c
    cd project || return
}

# capture_of PROGRAM: with samples on its first 24 instructions, of three bytes each.
capture_of() {
    local i
    {
        printf '%s\n' "event DATA_READ 1000" "image $1"
        for ((i = 0; i < 24; i++)); do echo "samples 0 1000 1 $((0x401000 + 3 * i)) 50 1 1"; done
    } | make_capture micprof.data
}

# naming PATH...: a program whose loads are each on line 1 of one of these.
naming() {
    local number
    {
        echo ".globl _start; .type _start, @function; _start:"
        for ((number = 1; number <= $#; number++)); do
            printf '.file %d "%s"\n.loc %d 1\nmov (%%rax), %%rax\n' "$number" "${!number}" "$number"
        done
        echo ".rept 24; mov (%rax), %rax; .endr; .size _start, . - _start"
    } | gcc -nostdlib -static -x assembler - -o app
}

# All that shows source, with the page's data unpacked.
all_reports() {
    timeout 20 micprof report --skid 0 --top 30 "$@"
    timeout 20 micprof annotate --skid 0 "$@"
    timeout 20 micprof report --skid 0 --format html "$@" |
        grep -oE '[A-Za-z0-9+/]{200,}=*' | while read -r data; do
        base64 -d <<<"$data" | python3 -c 'import sys, zlib
print(zlib.decompress(sys.stdin.buffer.read(), 47))'
    done
}

# with_agent LINE... -- ARGUMENT...: micprof, and a stand-in with that script.
with_agent() {
    : >../script
    while [[ $1 != -- ]]; do echo "$1" >>../script && shift; done
    timeout 60 micprof "$2" --on far --rsh "stand_in $BATS_TEST_TMPDIR/script" -e cpu-clock "${@:3}" -- app
}

files() {
    find "$BATS_TEST_TMPDIR" -mindepth 1 ! -name script -printf '%P\n' | sort
}

@test "source is copied from the source folders alone" {
    naming own.c ../outside/key.c "$BATS_TEST_TMPDIR/outside/key.c" ../project2/key.c \
        "$PWD/../outside/key.c" /gone/../outside/key.c /gone/folder/key.c folder/key.c link.c \
        .git/key.c fifo.c zero.c /dev/zero ../outside/fifo /proc/self/environ /etc/passwd
    capture_of app
    MARK=$SECRET run -0 all_reports
    equal "$(grep -c "own line" <<<"$output")" 3
    lacks "$output" $SECRET
    lacks "$output" root:x
    run -0 all_reports --source-dir ../outside
    contains "$output" $SECRET
}

@test "the root is a source folder only when it is named, and /proc is never read" {
    naming /etc/passwd /proc/self/environ
    capture_of app
    capture=$PWD/micprof.data
    cd /
    run -0 all_reports -i "$capture"
    lacks "$output" root:x
    run -0 env -i MARK=$SECRET "$(command -v micprof)" annotate -i "$capture" --source-dir /
    contains "$output" root:x
    lacks "$output" $SECRET
}

@test "a capture's images and their links open no file of the host" {
    cp "$BINARIES"/{separate,separate.debug,dwz,gcc-split} .
    for program in separate dwz gcc-split; do
        printf '%s\n' "event DATA_READ 1000" "image $PWD/$program" \
            "samples 0 1000 1 $(address_of direct "$BINARIES/gcc") 50 1 1" | make_capture $program.data
    done
    DEBUGINFOD_URLS=file://$PWD/debuginfod ASAN_OPTIONS=detect_leaks=0 run -0 --separate-stderr \
        strace -f -e trace=%file,%network -o ../calls micprof report ./*.data --format html
    grep -q 'dwz\.data' ../calls
    run -1 grep -E '"[^"]*(separate|dwz|gcc-split|\.debug|\.common|\.dwo|debuginfod[^"]*)"|socket\(' ../calls
    equal "$(grep -c execve ../calls)" 1
    run -1 grep -E 'O_CREAT|O_WRONLY|O_RDWR' ../calls
}

@test "an agent cannot have the host embed its own files" {
    cp "$BINARIES/gcc" ../outside/private
    private=$(realpath ../outside/private)
    run -0 with_agent "origins '/coi_procs/a"$'\t'"$private"$'\t'"0'" "map /coi_procs/a 1" \
        "map $private 1" "map /../..$private 1" "map ${private%/*}/fifo 1" "map /dev/zero 1" -- record
    holds '[.rows[] | select(.image // "" | endswith("private"))] | length > 0 and all(.function == null)' \
        report --by function
    (($(stat -c %s micprof.data) < 2000))
}

@test "an agent's names become no file and no command" {
    before=$(files)
    name='../$(touch a)`touch b`;touch c'$'\e]0;d\a'
    run -0 with_agent "node '$name'" "machine 'x86_64 $PWD/$name'" "file /etc/machine-id own.c" \
        "map '/$name' 1" -- record
    lacks "$output" $'\e'
    run -0 micprof report
    contains "$output" 'touch a'
    lacks "$output" $'\e'
    rm micprof.data
    equal "$(files)" "$before"
    refuses 1 "is a machine of type" with_agent "machine 'x86_64/../../../bin/micprof /tmp'" -- record
}

@test "an agent's /sys is checked before hwloc reads it" {
    echo 0-2000000000 >many
    refuses 1 "CPU numbers from 8192 up" with_agent "file */online many" -- record
    head -c 100000 /dev/zero | tr '\0' f >long
    refuses 1 "has over 4096 bytes" with_agent "file */thread_siblings long" -- record
}

@test "an agent's ids are those that Linux can have" {
    run -0 with_agent "thread 4194304" -- record
    run -1 with_agent "thread 4194305" -- record
    contains "$output" "is incomplete: the agent sent an id of a process or thread that is not within 0 to 4,194,304"
}
