# Shared by the tests of the model.
load common

PATH=$MICPROF_BUILD/tests/model:$PATH

# every OPTIONS EVENTS COMMAND...: records each single event.
every() {
    micprof record -q --on "model:$1" -e "$2" -c 1 -- "${@:3}"
}

# count EVENT FUNCTION [ARGUMENT...]: at the function's busiest instruction. Its return may miss
# the stack, and is left out.
count() {
    json "[.rows[] | select(.function == \"$2\" and (.instruction | startswith(\"ret\") | not))
        | .attributed] | max // 0" report --by insn -e "$1" "${@:3}"
}

# counts FUNCTION EVENT...
counts() {
    local event
    for event in "${@:2}"; do count "$event" "$1"; done | xargs
}
