# Boots and stops the guest, which has GUEST_CORES cores of four threads.
# shellcheck disable=SC2154 # bats sets its variables
CORES=${GUEST_CORES:-3}
CPUS=$((CORES * 4))
GUEST_FILES=$BATS_FILE_TMPDIR
RSH="ssh -F $GUEST_FILES/ssh_config"

# Beyond maxcpus, these only spare the emulator work and false alarms.
KERNEL_OPTIONS="console=ttyS0 quiet panic=-1 maxcpus=1 nokaslr mitigations=off lpj=10384000 \
no_timer_check tsc=reliable nowatchdog cryptomgr.notests audit=0 rcupdate.rcu_cpu_stall_suppress=1 \
rcupdate.rcu_expedited=1"

add_keys() {
    mkdir keys
    ssh-keygen -q -t ed25519 -N '' -f client
    cp client.pub keys
    dropbearkey -t ed25519 -f keys/host 2>/dev/null | sed -n 's/^ssh-/guest &/p' >known_hosts
    find keys | busybox cpio -o -H newc -R 0:0 | cat "$MICPROF_BUILD/guest/root.cpio" - >initrd
}

write_ssh_config() {
    cat >ssh_config <<END
HostName 127.0.0.1
Port $(awk '/HOST_FORWARD/ { print $4 }' monitor)
HostKeyAlias guest
UserKnownHostsFile $PWD/known_hosts
IdentityFile $PWD/client
IdentitiesOnly yes
BatchMode yes
KexAlgorithms curve25519-sha256
END
}

# The guest can reach nothing. The system picks its one port, on loopback, and the monitor tells it.
guest_boot() {
    cd "$GUEST_FILES" || return
    add_keys
    touch console
    timeout $((600 + 10 * CPUS)) qemu-system-x86_64 -accel tcg,thread=multi -M pc,smm=off \
        -cpu Nehalem,-mtrr,-mce,-mca -smp "$CPUS,sockets=1,cores=$CORES,threads=4" -m 2G \
        -nodefaults -display none -no-reboot -serial file:console -monitor stdio \
        -nic user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:0-:22 \
        -kernel "$MICPROF_BUILD/guest/vmlinuz" -initrd initrd -append "$KERNEL_OPTIONS" \
        <<<'info usernet' >monitor 2>&1 3>&- &
    echo $! >pid
    until grep -q 'the guest is ready' console; do
        kill -0 $! 2>/dev/null || { cat monitor console; return 1; }
        sleep 0.1
    done
    write_ssh_config
}

guest_stop() {
    kill "$(<"$GUEST_FILES/pid")"
}

# in_guest ACCOUNT COMMAND
in_guest() {
    $RSH "$1@guest" "$2"
}
