#!/usr/bin/env bats
# Each form of micprof works where it is installed, with the tree that built it gone.
# shellcheck disable=SC2016,SC2154,SC2317 # inner shells expand; the loaded files set, and call micprof()

# One test starts an offload daemon, and all share one build.
# bats file_tags=alone

load ../cli/common
load forms

setup_file() {
    make_forms
}

teardown() {
    [[ -z ${daemon:-} ]] || kill -- "-$daemon"
}

works_from() {
    PATH=$1:$PATH
    equal "$(type -P micprof)" "$1/micprof"
    records_and_reports "$1"
}

@test "the source archive builds with no git, and holds every file that git tracks" {
    [[ ! -e $FORMS/git-was-called ]]
    works_from "$FORMS/from source/bin"
    [[ ! -e $ROOT/.git ]] || equal "$(git -C "$ROOT" ls-files |
        grep -vxFf <(tar -tzf "$FORMS"/dist/*.tar.gz | cut -d/ -f2-))" ""
}

@test "a clone installs below DESTDIR, and works once it is moved and linked to" {
    equal "$(ls "$FORMS/staged here")" opt
    mv "$FORMS/staged here/opt/it's mine" moved
    mkdir links
    ln -s "$PWD"/moved/bin/* links
    works_from "$PWD/links"
}

@test "all can read what is installed, and uninstall takes away that and no more" {
    cp -a "$FORMS/from source" 'a prefix'
    cd 'a prefix'
    equal "$(ls lib/micprof)" "$(ls "$MICPROF_BUILD/lib/micprof")"
    ls share/{man/man1/micprof{,-record,-kernel}.1,bash-completion/completions/micprof,doc/micprof/{LICENSE,GPL-2,docs/install.md}}
    equal "$(find . ! -perm -444)" ""
    touch bin/other lib/micprof/other
    plain_make -C "$ROOT" uninstall BUILD="$BATS_TEST_TMPDIR/none" DESTDIR="$BATS_TEST_TMPDIR" PREFIX='/a prefix'
    equal "$(find . -type f -o -name 'micprof*' | sort | xargs)" "./bin/other ./lib/micprof ./lib/micprof/other"
}

@test "the Debian package works, names what it loads, and leaves the card's files whole" {
    dpkg-deb --raw-extract "$FORMS"/micprof_*.deb root
    works_from "$PWD/root/usr/bin"
    (cd root && md5sum --quiet --check DEBIAN/md5sums)
    diff --recursive root/usr/lib/micprof "$FORMS/from source/lib/micprof"
    for package in libmuparser libgomp1 libhwloc libzydis; do
        contains "$(grep ^Depends: root/DEBIAN/control)" " $package"
    done
    grep -qx 'Recommends: openssh-client' root/DEBIAN/control
    lacks "$(ldd root/usr/bin/micprof)" libgomp
}

# Makes `micprof` the relocatable archive's, in a root that has nothing else but this test's folder.
enter_bare_root() {
    needs_root
    mkdir -p root/{dev,proc,sys,tmp} "root$PWD/work" work
    own='/opt/a b:c'
    mkdir -p "root$own"
    tar -xzf "$FORMS"/micprof-*-linux-x86_64.tar.gz -C "root$own" --strip-components 1
    ln -s "$own/bin/micprof" root/link
    cd work || return
    micprof() { in_bare_root /link "$@"; }
}

# The mounts end with the command. It has two variables, and only Linux 3.10's system calls.
in_bare_root() {
    unshare --mount sh -ec 'for folder in /dev /proc /sys "$PWD"; do mount --rbind "$folder" "../root$folder"; done
        exec env -i PATH=/bin HOME=/tmp "$0" /usr/bin/unshare --root=../root --wd="$PWD" "$@"' \
        "$MICPROF_BUILD/tests/install/linux_3_10" "$@"
}

add_busybox() {
    install -D /bin/busybox ../root/bin/busybox
    in_bare_root /bin/busybox --install -s /bin
}

@test "the relocatable archive works in a bare root" {
    enter_bare_root
    records_and_reports "$own/bin"

    # Neither iconv's modules nor a locale are there.
    cp "$BINARIES/spmv.mic" .
    iconv -t UTF-16 "$ROOT/tests/tables/founding.csv" >größe.csv
    holds '.rows[0] | .kind == "gather" and .attributed == 1600000' report größe.csv --binary spmv.mic
    cp "$MICPROF_BUILD/tests/remote/relay" größe
    micprof record -q -e page-faults -- ./größe 100
    equal "$(micprof report --by thread)" "$(command micprof report --by thread)"
    contains "$(micprof report --by thread)" ' größe'

    cp "../root$own/bin/micprof" ../root/tmp
    refuses 1 "Keep the archive's folders together" in_bare_root /tmp/micprof --version
}

@test "it leaks nothing to the program or to ssh, and offloads with no option but -T" {
    enter_bare_root
    add_busybox
    equal "$(micprof record -q -- env | xargs)" "PATH=/bin HOME=/tmp"
    equal "$(micprof record -q --on model -- env env | xargs)" "PATH=/bin HOME=/tmp"
    equal "$(micprof record -q -- sh -c 'cat /proc/$(cut -d" " -f4 /proc/$PPID/stat)/comm')" micprof

    printf '%s\n' '#!/bin/sh' 'cat /proc/$$/environ >environment; echo "$# $1 $2" >words' 'exec sh -c "$3"' >stand-in
    install stand-in ../root/bin/ssh
    cp "$PROGRAMS/faults" .
    mkfifo input ended
    exec 5<>input
    set -m
    "$ROOT/tests/remote/coi_daemon" --tempDIR="$PWD" 3>&- 5>&- &
    daemon=$!
    set +m
    eventually test -p requests
    micprof record -q --on far --offload -e page-faults -c 1 -- \
        sh -c 'echo "$$ 0 $PWD $PWD/faults 0 - 2 300 0 wait" >requests; read -r _ <ended' 3>&- 5>&- &
    recorder=$!
    has_workers() { micprof report --by thread 2>/dev/null | grep -q worker; }
    eventually has_workers
    echo >&5
    wait "$recorder"
    holds '.complete and .rows[0].function == "touch_pages"' report
    equal "$(<words) $(xargs -0 <environment)" "3 -T far PATH=/bin HOME=/tmp"
}

@test "it carries the licence of each library, and none asks for a kernel after 3.10" {
    tar -xzf "$FORMS"/micprof-*-linux-x86_64.tar.gz --strip-components 1
    mapfile -t packages < <(sed -n 's/^\([^ ]*\)  *[^ ]*=[^ ]*$/\1/p' share/doc/micprof/bundled/README)
    for package in "${packages[@]}"; do
        [[ -s share/doc/micprof/bundled/$package.copyright ]]
    done
    equal "$(basename -a lib/micprof/bundle/*.so* |
        grep -vxFf <(dpkg-query --listfiles "${packages[@]}" | sed 's,.*/,,'))" ""
    ls share/doc/micprof/bundled/{valgrind.copyright,common-licenses/LGPL-2.1}
    newest=$(readelf --notes lib/micprof/bundle/{*.so*,micprof*} | sed -n 's/.*OS: Linux, ABI: //p' | sort -V | tail -n 1)
    printf '%s\n' "${newest:?}" 3.10.0 | sort --check --version-sort
    run -1 grep -l /proc/thread-self lib/micprof/{model,agent-x86_64,bundle/micprof}
}
