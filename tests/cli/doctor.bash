# Reads the result of `micprof doctor`, and makes remote shells for it.
# shellcheck disable=SC2154 # bats sets $output and $stderr

# examine STATUS COMMAND...: runs a doctor, which must say nothing outside its result.
examine() {
    run "-$1" --separate-stderr "${@:2}" --format json
    equal "$stderr" ""
    echo "$output" >doctor.json
}

# checks_that STATUS...: their names.
checks_that() {
    jq -r '[.rows[] | select(.status | IN($ARGS.positional[])) | .check] | join(" ")' doctor.json \
        --args "$@"
}

# says CHECK STATUS FINDING [REMEDY]: a row of that check has the status, and holds those words.
says() {
    jq -e '$ARGS.positional as [$check, $status, $finding, $remedy] | any(.rows[];
        .check == $check and .status == $status and (.finding | contains($finding))
        and (.remedy // "" | contains($remedy // "")))' doctor.json --args -- "$@" >/dev/null && return
    echo "no such row: $*"
    return 1
}

# shell_through STATEMENT: all that the target sends goes, a `piece` at a time, past a line of Python.
shell_through() {
    shell_that "cat | sh -c \"\$2\" | python3 -c '
import os, time
passed = 0
while piece := bytearray(os.read(0, 4096)):
    $1
    passed += os.write(1, piece)'"
}
