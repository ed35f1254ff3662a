#!/usr/bin/env bats
# --version, --help, and the man pages that are made from it.

load ../cli/common

# "micprof", "micprof-kernel", "micprof record" and so on.
programs() {
    printf '%s\n' micprof micprof-kernel
    micprof --help | sed -nE '/^Examples/q; s/^  ([a-z]+) .*/micprof \1/p'
}

# lines_missing_from TEXT: those of the input that it lacks, in that order. Spaces do not count.
lines_missing_from() {
    tr -d ' `' | rest=$(tr -d ' \n' <<<"$1") awk '
        BEGIN { rest = ENVIRON["rest"] }
        { at = index(rest, $0) }
        $0 && !at { print }
        at { rest = substr(rest, at + length($0)) }'
}

@test "every program and command gives the version of the Makefile" {
    version=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
    while read -ra program; do
        equal "$("${program[@]}" --version)" "${program[0]} $version"
    done < <(programs)
}

@test "help COMMAND is COMMAND --help" {
    equal "$(micprof help diff)" "$(micprof diff --help)"
    refuses 2 "there is no command 'nothing'" micprof help nothing
}

@test "every help has examples, and the real parsers accept them" {
    mpirun() { "${@:3}"; }
    accepts() { PATH=$MICPROF_BUILD/tests/install/parse_only eval "$1"; }
    while read -ra program; do
        mapfile -t examples < <("${program[@]}" --help | sed '1,/^Examples:/d; /^$/,$d' | sed -z 's/\\\n//g')
        ((${#examples[@]} >= 2))
        for example in "${examples[@]}"; do
            contains "$example" "${program[*]}"
            run -0 accepts "$example"
            contains "$output" parsed
        done
    done < <(programs)
    run -2 accepts 'micprof report --by nothing'
}

@test "every command has a man page, which says all that its help does, in order" {
    while read -ra program; do
        page=$MICPROF_BUILD/share/man/man1/$(tr ' ' - <<<"${program[*]}").1
        run -0 --separate-stderr groff -man -Tascii -P-cbou -ww -rHY=0 -rLL=200n "$page"
        # shellcheck disable=SC2154 # bats sets it
        equal "$stderr" ""
        contains "$output" $'\nEXAMPLES\n'
        equal "$(ARGP_HELP_FMT=no-dup-args-note "${program[@]}" --help |
            sed -E 's/^(Usage|  or|Examples|Exit status)://; s/^( [^ ].*):$/\1/' |
            lines_missing_from "$output")" ""
    done < <(programs)
    equal "$(find "$MICPROF_BUILD/share/man/man1" -type f | wc -l)" "$(programs | wc -l)"
}
