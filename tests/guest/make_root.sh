#!/usr/bin/env bash
# Writes the guest's root file system as a cpio archive. $1 is an unpacked kernel package.
set -euo pipefail
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

mkdir -p "$root"/{bin,dev,etc,modules,proc,sys,tmp}
cp "$(dirname "$0")/init.sh" "$root/init"
cp /bin/busybox /usr/sbin/dropbear "$root/bin"
ldd /usr/sbin/dropbear | grep -o '/[^ ]*' | xargs cp --parents --target-directory "$root"

# Numbered, since each needs those before it.
number=0
for module in virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci failover \
    net_failover virtio_net; do
    cp "$(find "$1" -name "$module.ko")" "$root/modules/$((number++)).ko"
done

chmod -R a+rX "$root"
cd "$root"
find . | busybox cpio -o -H newc -R 0:0
