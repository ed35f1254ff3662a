#!/usr/bin/env bash
# manual.sh FOLDER PAGE: writes a man page from the --help of the programs in FOLDER.
set -euo pipefail
here=$(dirname "$0")
page=$2
export ARGP_HELP_FMT=rmargin=10000,no-dup-args-note # each paragraph on one line

if [[ -x $1/$page ]]; then
    program=("$1/$page")
    summary=$("${program[@]}" --help | sed -n '2s/\.$//p')
else
    program=("$1/micprof" "${page#micprof-}")
    summary=$("$1/micprof" --help | sed -n "s/^  ${program[1]}  *//p")
fi

{
    printf '%s(1) "%s"\n\n# NAME\n\n%s - %s\n' "$page" "$("$1/micprof" --version)" "$page" "${summary,}"
    "${program[@]}" --help | awk -f "$here/manual.awk"
    if [[ $page == micprof ]]; then
        cat "$here/micprof.1.scd"
    else
        printf '\n# SEE ALSO\n\n*micprof*(1)\n'
    fi
} | scdoc
