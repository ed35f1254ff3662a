#!/bin/busybox sh
# The guest's first process. /keys comes from the test that boots it.
# shellcheck shell=dash
set -e
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs tmpfs /tmp
hostname guest

for module in /modules/*; do insmod "$module"; done
ifconfig eth0 10.0.2.15 # where QEMU's own network stack expects its guest

for account in root:0 user:1000; do
    name=${account%:*} id=${account#*:}
    echo "$name::$id:$id::/home/$name:/bin/sh" >>/etc/passwd
    mkdir -p "/home/$name/.ssh"
    cp /keys/client.pub "/home/$name/.ssh/authorized_keys"
    chown -R "$id:$id" "/home/$name"
done

# Under emulation, a kernel that starts hundreds of CPUs at once never gets this far.
for online in /sys/devices/system/cpu/cpu[1-9]*/online; do echo 1 >"$online"; done

# The card's limits.
echo 1 >/proc/sys/kernel/perf_event_paranoid
ulimit -n 1024
ulimit -l 64

dropbear -s -r /keys/host
echo "the guest is ready"
while :; do sleep 1d; done # as it waits, the shell reaps orphans
