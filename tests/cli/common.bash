# Shared by the command-line tests. Each runs in an empty folder of its own.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and bats sets $output and $stderr
bats_require_minimum_version 1.5.0

PATH=$MICPROF_BUILD/bin:$MICPROF_BUILD/tests/programs:$MICPROF_BUILD/tests/tools:$PATH
PROGRAMS=$MICPROF_BUILD/tests/programs
AGENTS=$MICPROF_BUILD/tests/agents
BINARIES=$MICPROF_BUILD/tests/binaries
ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
export XDG_DATA_HOME=${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}/data # for calibrations
LIKE_KNC=qemu64,-cmov,-mmx,-sse,-sse2,-pni,-cx16,-clflush # a CPU for qemu-x86_64

setup() {
    unset OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES OMP_WAIT_POLICY
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [[ -z ${public:-} ]] || rm -rf "$public"
}

# json FILTER ARGUMENT...: what jq makes of a command's JSON. The status is lost in "$(...)", so a
# failure also prints words that equal nothing, not even those of another failure.
json() {
    local result
    result=$(micprof "$2" --format json "${@:3}" 2>/dev/null) && jq -rc "$1" <<<"$result" && return
    echo "micprof $2, or jq, gave $? in process $BASHPID"
    return 1
}

# holds CONDITION ARGUMENT...
holds() {
    [[ $(json "$@") == true ]] && return
    echo "not so: $1"
    micprof "$2" --format json "${@:3}" | head -n 12
    return 1
}

equal() {
    [[ $1 == "$2" ]] || { echo "got '$1', expected '$2'"; return 1; }
}

contains() {
    [[ $1 == *"$2"* ]] || { echo "'$2' is not in: $1"; return 1; }
}

# A command that failed has printed nothing, which would lack anything.
lacks() {
    [[ $1 ]] || { echo "there is no text to look for '$2' in"; return 1; }
    [[ $1 != *"$2"* ]] || { echo "'$2' is in: $1"; return 1; }
}

# refuses STATUS TEXT COMMAND...: one message that holds TEXT, and no result.
refuses() {
    run "-$1" --separate-stderr "${@:3}"
    equal "$output" ""
    contains "$stderr" "$2"
    equal "$(grep -c '^micprof' <<<"$stderr")" 1
}

# The samples of the page-touching store, as {image name: count}.
touches_by_image() {
    json '[.rows[] | select(.function // "" | startswith("touch_pages")) | select(.kind == "store")]
        | group_by(.image) | map({(.[0].image | split("/") | last): (map(.samples) | max)}) | add' \
        report "$@"
}

# touches_by_thread [OPTION...]: "tid count" of that store, for each thread that ran it.
touches_by_thread() {
    json '.rows[] | select(.site == "A" and .value > 0) | "\(.tid) \(.value)"' heatmap --by site "$@" | sort
}

# has_samples MORE_THAN
has_samples() {
    [[ $(json ".samples > $1" report --by thread) == true ]]
}

# has_ended PID: it may be a zombie.
has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# Waits, for ten seconds at most, until a command succeeds.
eventually() {
    local try
    for ((try = 0; try < 200; try++)); do
        "$@" && return
        sleep 0.05
    done
    echo "never: $*"
    return 1
}

needs_cpu_feature() {
    grep -qw "$1" /proc/cpuinfo || skip "this CPU lacks $1"
}

needs_root() {
    ((EUID == 0)) || skip "it needs root"
}

# Moves to a folder, with a copy of the build, where as_user can run it.
enter_public_folder() {
    public=$(mktemp -d)
    cp -r "$MICPROF_BUILD"/{bin,lib} "$PROGRAMS/faults" "$public"
    chmod -R a+rwX "$public"
    cd "$public" || return
}

as_user() {
    if ((EUID == 0)); then setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; else "$@"; fi
}

# shell_that [LINE]: makes ./rsh, in which $2 is the command. By default it runs that here.
shell_that() {
    printf '#!/bin/sh\n%s\n' "${1:-exec sh -c \"\$2\"}" >rsh
    chmod +x rsh
}

# The core types that $AGENTS/HYBRID finds: CPU 0 is a big core, and the rest are small.
make_hybrid() {
    mkdir -p pmus/cpu_{core,atom}
    echo 4 >pmus/cpu_core/type
    echo 0 >pmus/cpu_core/cpus
    echo 10 >pmus/cpu_atom/type
    echo 1-8191 >pmus/cpu_atom/cpus
}

# address_of SYMBOL FILE
address_of() {
    readelf -sW "$2" | awk -v name="$1" '$8 == name { sub(/^0+/, "", $2); print "0x" $2; exit }'
}
