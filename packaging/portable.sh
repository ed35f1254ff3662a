#!/usr/bin/env bash
# portable.sh ARCHIVE LAUNCHER LATE_NEEDS FILE:PLACE...: packs micprof with this system's loader and
# libraries, and their licences. launcher.c explains the layout.
set -euo pipefail
umask 022
archive=$1 launcher=$2 late_needs=$3
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/$(basename "$archive" .tar.gz)
bundle=$root/lib/micprof/bundle
licences=$root/share/doc/micprof/bundled
DESTDIR='' PREFIX=$root "$(dirname "$0")/place.sh" install "${@:4}"
mkdir -p "$bundle/C.utf8" "$root/libexec" "$licences"

needs=$(env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$root"/bin/* "$late_needs")
if grep 'not found' <<<"$needs" >&2; then exit 1; fi
mapfile -t libraries < <(awk '$2 == "=>" { print $3 }' <<<"$needs" | sort -u)
loader=/lib64/ld-linux-x86-64.so.2
locale=/usr/lib/locale/C.utf8/LC_CTYPE

# The host's name services and preloaded libraries ask for these parts of the C library, and the
# host's own copies work only with the host's libc.so.6.
c_folder=$(dirname "$(awk '$1 == "libc.so.6" { print $3; exit }' <<<"$needs")")
libraries+=("$c_folder"/lib{dl.so.2,pthread.so.0,rt.so.1,util.so.1,resolv.so.2,nss_compat.so.2})

install -m 644 "${libraries[@]}" "$bundle"
install -m 644 "$locale" "$bundle/C.utf8"
install "$loader" "$root/libexec"
strip "$root/bin/micprof"
for program in "$root"/bin/*; do
    mv "$program" "$bundle"
    install -s "$launcher" "$program"
    ln -s "${loader##*/}" "$root/libexec/${program##*/}"
done

# dpkg knows a library below /lib or below /usr/lib, which are one folder.
patterns=("$locale" /usr/bin/valgrind)
for file in "${libraries[@]}" "$loader"; do
    file=$(realpath "$file")
    patterns+=("*${file#/usr}")
done
packages=$(dpkg-query --search "${patterns[@]}" | sed 's/: .*//' | sort -u)
for package in $packages; do
    cp "/usr/share/doc/${package%:*}/copyright" "$licences/${package%:*}.copyright"
done
cp -rL /usr/share/common-licenses "$licences"
{
    echo "This archive holds files of these Debian packages. Each one's licence is beside this list,"
    echo "and refers to the texts in common-licenses/. lib/micprof/model holds Valgrind's core."
    echo "On Debian, \`apt-get source NAME=VERSION\` gets the source that each was built from."
    echo
    # shellcheck disable=SC2016,SC2086 # dpkg's own variables; a word for each package
    dpkg-query --show --showformat '${Package;-20} ${source:Package}=${source:Version}\n' $packages
} >"$licences/README"

# shellcheck disable=SC2086 # several flags
tar $TAR_FLAGS -C "$stage" -czf "$archive" "${root##*/}"
