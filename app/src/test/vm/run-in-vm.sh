#!/usr/bin/env bash
# Run a bash script as root in a throwaway VM that has real Soft-RoCE devices.
#
#   run-in-vm.sh WORKDIR GUEST_SCRIPT
#
# The guest boots Debian's kernel under software emulation, has no network card
# and sees the host's root read-only. It starts with rxe0 (veth0, 192.0.2.1) and
# rxe1 (veth1, 192.0.2.2). The script runs in /mnt, which is WORKDIR/share,
# read-write. Its exit status is this script's; kernel output goes to
# WORKDIR/console.log.
#
# Needs: qemu-system-x86 kmod cpio xz-utils iproute2 ibverbs-providers perftest
# Settings: KERNEL_META (linux-image-amd64 or linux-image-6.12-amd64),
#           VM_CPUS (1), VM_MEM (2048 MiB), VM_TIMEOUT (600 s),
#           VM_SYSTEMD (if set, systemd is process 1 and starts nothing but the script),
#           VM_TAP (a tap device, for a network card eth0 that the script sets up),
#           VM_NVME (if set, two empty NVMe drives: SOUND, and WORN with a critical warning)
set -euo pipefail
[ $# -eq 2 ] || { echo "usage: $0 WORKDIR GUEST_SCRIPT" >&2; exit 2; }
rm -rf "$1/share"
mkdir -p "$1/share"
work=$(realpath "$1")
meta=${KERNEL_META:-linux-image-amd64}
kdir=$work/$meta

prepare() {
  local pkg ver m rd=$kdir/initramfs
  pkg=$(apt-cache depends "$meta" | awk '/Depends: linux-image/ {print $2; exit}')
  rm -rf "$kdir"
  mkdir -p "$rd"/{bin,dev,root}
  (cd "$kdir" && apt-get -qq download "$pkg" busybox-static)
  dpkg-deb -x "$kdir/$pkg"_*.deb "$kdir"
  dpkg-deb -x "$kdir"/busybox-static_*.deb "$kdir/busybox"
  rm "$kdir"/*.deb
  [ -e "$kdir/lib" ] || ln -s usr/lib "$kdir/lib"
  ver=$(ls "$kdir/lib/modules")
  depmod -b "$kdir" "$ver"
  cp "$(find "$kdir/busybox" -type f -path '*/bin/busybox')" "$rd/bin/"
  modprobe -d "$kdir" -S "$ver" -a --show-depends virtio_pci 9pnet_virtio 9p overlay |
    awk '$1 == "insmod" && !seen[$2]++ {print $2}' | while read -r m; do
      xz -dcf "$m" > "$rd/$(basename "${m%.xz}")"
      basename "${m%.xz}" >> "$rd/modules"
    done
  cat > "$rd/init" <<'INIT'
#!/bin/busybox sh
/bin/busybox --install -s /bin
for m in $(cat /modules); do insmod "/$m"; done
o=trans=virtio,version=9p2000.L,msize=512000
mkdir /host /rw
mount -t 9p -o $o,ro,cache=loose host /host
mount -t tmpfs tmpfs /rw && mkdir /rw/upper /rw/work
mount -t overlay -o lowerdir=/host,upperdir=/rw/upper,workdir=/rw/work overlay /root
mkdir -p /root/usr/lib/modules
mount -t 9p -o $o,ro,cache=loose kmods /root/usr/lib/modules
mount -t 9p -o $o,cache=mmap share /root/mnt
mount -t proc proc /root/proc
mount -t sysfs sysfs /root/sys
mount -t devtmpfs devtmpfs /root/dev
mount -t tmpfs tmpfs /root/run
cp /bin/busybox /root/run/busybox
exec switch_root /root /bin/bash /mnt/.boot.sh
INIT
  chmod +x "$rd/init"
  (cd "$rd" && find . | cpio -o -H newc --quiet) > "$kdir/initrd.tmp"
  mv "$kdir/initrd.tmp" "$kdir/initrd"
}
[ -f "$kdir/initrd" ] || prepare

cp "$2" "$work/share/.guest.sh"
rm -f "$work/share/.status"
[ -z "${VM_SYSTEMD:-}" ] || touch "$work/share/.systemd"
cat > "$work/share/.boot.sh" <<'BOOT'
export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/run
if [ $$ = 1 ] && [ -e /mnt/.systemd ]; then
  rm -rf /etc/fstab /.dockerenv /etc/systemd/system/*.wants
  # These would clean or rebuild much of the host's tree, over 9p.
  for unit in systemd-{tmpfiles-setup,journal-catalog-update,journal-flush,firstboot,udev-trigger}.service ldconfig.service tmp.mount; do
    ln -sf /dev/null "/etc/systemd/system/$unit"
  done
  printf '[Service]\nExecStart=/bin/bash /mnt/.boot.sh\n' > /etc/systemd/system/guest.service
  exec /lib/systemd/systemd --unit=guest.service
fi
[ -e /dev/fd ] || ln -s /proc/self/fd /dev/fd
ulimit -l unlimited
cd /mnt
(
  set -e
  modprobe -a crc32_generic veth ib_uverbs rdma_ucm ib_umad rdma_rxe
  ip link set lo up
  # A real fabric is lossless. The usual backlog drops a part of each burst of reads.
  echo 65536 > /proc/sys/net/core/netdev_max_backlog
  ip link add veth0 address 02:00:00:00:00:01 type veth peer name veth1 address 02:00:00:00:00:02
  # Both addresses are local, so they would be routed over lo, and a queue pair between the
  # two devices would never reach RTR.
  ip rule add pref 100 lookup local
  ip rule del pref 0
  for i in 0 1; do
    me=192.0.2.$((1 + i)) peer=192.0.2.$((2 - i))
    echo 0 > /proc/sys/net/ipv6/conf/veth$i/accept_dad
    echo 1 > /proc/sys/net/ipv4/conf/veth$i/accept_local
    ip addr add $me/24 dev veth$i
    ip link set veth$i up
    ip rule add pref 10 iif lo from $me to $peer lookup main
  done
  for i in 0 1; do rdma link add rxe$i type rxe netdev veth$i; done
  bash /mnt/.guest.sh
) < /dev/null > /dev/ttyS1 2>&1
echo $? > /mnt/.status
sync
/run/busybox poweroff -f
BOOT

fs=security_model=none,multidevs=remap
network=(-nic none)
[ -z "${VM_TAP:-}" ] ||
  network=(-netdev "tap,id=tap,ifname=$VM_TAP,script=no,downscript=no" -device "virtio-net-pci,netdev=tap,romfile=")
drives=()
[ -z "${VM_NVME:-}" ] ||
  drives=(-blockdev "null-co,node-name=a,read-zeroes=on" -device "nvme,drive=a,serial=SOUND"
    -blockdev "null-co,node-name=b,read-zeroes=on" -device "nvme,drive=b,serial=WORN,smart_critical_warning=4")
timeout "${VM_TIMEOUT:-600}" qemu-system-x86_64 -accel tcg -cpu Nehalem \
  -smp "${VM_CPUS:-1}" -m "${VM_MEM:-2048}" \
  -nodefaults "${network[@]}" "${drives[@]}" -display none -no-reboot \
  -serial "file:$work/console.log" -serial stdio \
  -kernel "$kdir"/boot/vmlinuz-* -initrd "$kdir/initrd" \
  -append 'console=ttyS0 quiet panic=-1 mitigations=off net.ifnames=0' \
  -virtfs "local,path=/,mount_tag=host,readonly=on,$fs" \
  -virtfs "local,path=$kdir/lib/modules,mount_tag=kmods,readonly=on,$fs" \
  -virtfs "local,path=$work/share,mount_tag=share,$fs" < /dev/null | sed -u 's/\r$//'
[ -f "$work/share/.status" ] || { tail -n 30 "$work/console.log" >&2; exit 1; }
exit "$(cat "$work/share/.status")"
