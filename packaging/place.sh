#!/usr/bin/env bash
# place.sh install|uninstall FILE:PLACE...: puts files below $DESTDIR$PREFIX, or takes them away.
set -euo pipefail
umask 022
root=${DESTDIR:-}$PREFIX
root=${root/#\~\//$HOME/} # not every shell expands PREFIX=~/folder

for pair in "${@:2}"; do
    place=${pair##*:}
    if [[ $1 == uninstall ]]; then
        rm -f -- "$root/$place"
    elif [[ $place == share/* ]]; then
        install -D -m 644 -- "${pair%:*}" "$root/$place"
    else
        install -D -m 755 -- "${pair%:*}" "$root/$place"
    fi
done

# The folders that other programs share stay.
for folder in "$root"/{lib,share/doc}/micprof; do
    [[ $1 != uninstall || ! -d $folder ]] || find "$folder" -type d -empty -delete
done
