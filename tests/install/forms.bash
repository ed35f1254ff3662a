# Builds micprof in each form that users get it in, under $FORMS, and then removes the build.
FORMS=$BATS_FILE_TMPDIR

# As a user runs it: not as part of the make that runs the tests, and with a git that only fails.
plain_make() {
    env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u PREFIX -u DESTDIR PATH="$FORMS/no-git:$PATH" \
        make --silent "$@"
}

unpack_source() {
    mkdir "$FORMS"/{no-git,source}
    printf '#!/bin/sh\ntouch "%s"\nexit 1\n' "$FORMS/git-was-called" >"$FORMS/no-git/git"
    chmod +x "$FORMS/no-git/git"
    plain_make -C "$ROOT" dist BUILD="$FORMS/dist"
    tar -xzf "$FORMS"/dist/micprof-*.tar.gz -C "$FORMS/source" --strip-components 1
}

# The repository is made here, since the checkout's own may lack the changes that are being tested.
clone_source() {
    local git=(git -c user.name=test -c user.email=test@micprof.invalid -c commit.gpgSign=false
        --git-dir="$FORMS/repository.git" --work-tree="$FORMS/source")
    git init --quiet --bare "$FORMS/repository.git"
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --no-verify --message test
    git clone --quiet "file://$FORMS/repository.git" "$FORMS/clone"
}

# Two builds of the same files would take twice as long to show nothing more. So the clone is shown
# to equal the source archive, and takes over its objects.
make_forms() {
    local quickly=(CFLAGS='-O0')
    unpack_source
    clone_source
    diff --recursive --exclude .git "$FORMS"/{source,clone}
    (
        umask 077
        plain_make -C "$FORMS/source" "${quickly[@]}" -j "$(nproc)" install deb portable PREFIX="$FORMS/from source"
    )
    mv "$FORMS"/source/build/micprof[-_]* "$FORMS"
    rm -r "$FORMS"/source/build/{bin,lib,share}
    mv "$FORMS"/{source/build,clone}
    plain_make -C "$FORMS/clone" "${quickly[@]}" install DESTDIR="$FORMS/staged here" PREFIX="/opt/it's mine"
    rm -rf "$FORMS"/{source,clone}
}

# records_and_reports FOLDER: with `micprof` and the kernels in FOLDER, natively and on the model.
records_and_reports() {
    local kernel=("$1/micprof-kernel" gather --threads 2 --size 64K --footprint 8M)
    micprof record -q -e cpu-clock -F 5000 -- "${kernel[@]}" --repeat 200
    holds '.source == "timer" and .complete and any(.rows[]; .file // "" | endswith("gather_loop.c"))' report

    micprof record -q --on model -- "${kernel[@]}" --repeat 2
    holds '.source == "model" and .complete and (.rows[0].file | endswith("gather_loop.c"))' report
    micprof report -o report.html
    grep -q gather_loop.c report.html

    # Formulas load muParser, and the doctor runs a workload from lib/micprof.
    holds '.rows[] | select(.name == "twice") | .value > 0' stat --metric 'twice=2*page-faults' -- "$1/micprof" -V
    equal "$(micprof doctor --format json | jq -r '.rows[] | select(.check == "workload").status')" ok
}
