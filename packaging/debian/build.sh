#!/usr/bin/env bash
# build.sh PACKAGE VERSION LATE_NEEDS FILE:PLACE...: makes the Debian package.
set -euo pipefail
umask 022
here=$(realpath "$(dirname "$0")")
package=$(realpath "$1") version=$2 late_needs=$(realpath "$3")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/debian/micprof
documents=$root/usr/share/doc/micprof
DESTDIR=$root PREFIX=/usr "$here/../place.sh" install "${@:4}"

# The rest stays whole: workloads are profiled by their debug information, and strip cannot read k1om.
strip --remove-section=.comment "$root/usr/bin/micprof"
install -D -m 644 "$here/lintian-overrides" "$root/usr/share/lintian/overrides/micprof"
cat "$documents/LICENSE" "$here/copyright" >"$documents/copyright"
rm "$documents"/{LICENSE,GPL-2}

# dpkg's tools expect a source package's folder.
cd "$stage"
sed "1a Maintainer: $MAINTAINER" "$here/control" >debian/control
printf 'micprof (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' "$version" "$version" \
    "$MAINTAINER" "$(date -uR -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")" |
    tee debian/changelog >"$documents/changelog"
gzip -9n "$documents/changelog" "$root"/usr/share/man/man1/*

mkdir "$root/DEBIAN"
cp "$late_needs" "$root/late"
dpkg-shlibdeps --warnings=0 "$root"/usr/bin/* "$root/late"
rm "$root/late"
# shellcheck disable=SC2016 # dpkg's own variables
dpkg-gencontrol -P"$root" -Vvalgrind="$(dpkg-query --show --showformat '${source:Version}' valgrind)"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group -z3 --build "$root" "$package" >/dev/null
