# A remote machine for the tests: an account with only BusyBox, and ssh servers on loopback.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and common.bash sets others

REMOTE=$MICPROF_BUILD/tests/remote

# make_account FOLDER. Sets $far, and $on to the options that reach it with no ssh.
make_account() {
    far=$1
    mkdir -p "$far"/{bin,home,tmp}
    busybox --install -s "$far/bin"
    cp "$ROOT"/tests/remote/{rsh,login} "$far"
    on=(--on far --rsh "$far/rsh $far")
}

# The servers take the account from here, and never look at the real one.
make_keys() {
    ssh-keygen -q -t ed25519 -N '' -f "$far/user_key"
    mkdir -m 700 "$far/home/.ssh"
    echo "command=\"$far/login $far\" $(<"$far/user_key.pub")" >"$far/home/.ssh/authorized_keys"
    printf '%s\n' "tester:x:$EUID:$(id -g)::$far/home:/bin/sh" "sshd:x:65534:65534::/:/bin/false" >"$far/passwd"
    echo "tester:x:$(id -g):" >"$far/group"
}

with_account() {
    LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=$far/passwd NSS_WRAPPER_GROUP=$far/group exec "$@"
}

run_openssh() {
    [[ -e $far/host_key ]] || ssh-keygen -q -t ed25519 -N '' -f "$far/host_key"
    ((EUID != 0)) || mkdir -p /run/sshd
    with_account "$REMOTE/sshd" -D -e -f /dev/null -h "$far/host_key" -o "ListenAddress=127.0.0.1:$port" \
        -o PidFile=none -o StrictModes=no -o PasswordAuthentication=no
}

run_dropbear() {
    [[ -e $far/host_key ]] ||
        dropbearkey -t ed25519 -f "$far/host_key" | grep ^ssh- >"$far/host_key.pub"
    with_account /usr/sbin/dropbear -F -E -s -r "$far/host_key" -P "$far/pid" -p "127.0.0.1:$port"
}

has_settled() {
    grep -q 'Server listening\|Not backgrounding' "$far/log" || ! kill -0 "$server" 2>/dev/null
}

# start_server openssh|dropbear. Sets $on, and puts an ssh that knows only this server on the path.
start_server() {
    make_keys
    until [[ ${server:-} ]] && kill -0 "$server" 2>/dev/null; do
        ((++tries <= 5)) || { cat "$far/log"; return 1; }
        port=$((20000 + RANDOM % 10000))
        : >"$far/log"
        "run_$1" 2>>"$far/log" >/dev/null 3>&- &
        server=$!
        eventually has_settled
    done
    echo "card $(<"$far/host_key.pub")" >"$far/known_hosts"
    cat >"$far/config" <<END
HostName 127.0.0.1
Port $port
User tester
HostKeyAlias card
IdentityFile $far/user_key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile $far/known_hosts
GlobalKnownHostsFile none
StrictHostKeyChecking yes
BatchMode yes
RequestTTY force
KexAlgorithms curve25519-sha256
END
    mkdir "$far/client"
    printf '#!/bin/sh\necho >>%s\nexec /usr/bin/ssh -F %s "$@"\n' "$far/calls" "$far/config" >"$far/client/ssh"
    chmod +x "$far/client/ssh"
    PATH=$far/client:$PATH
    on=(--on far)
}

# through_link [BYTES_A_SECOND]: see tests/remote/link.py.
through_link() {
    echo "ProxyCommand python3 $ROOT/tests/remote/link.py $port $*" >>"$far/config"
}

stop_server() {
    [[ -z ${server:-} ]] || kill "$server"
}

is_tidy() {
    [[ -z $(ls -A "$far/tmp") ]] && ! pgrep -f "^$far/tmp/" >/dev/null
}
