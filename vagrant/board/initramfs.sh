#!/busybox sh
# Process 1 of an emulated board: finds the disk, sets up the network, then becomes systemd.
# shellcheck shell=sh
set -e
/busybox mkdir -p /dev /root
/busybox mount -t devtmpfs devtmpfs /dev
for module in /*.ko; do
    /busybox insmod "$module"
done
/busybox ip address add 192.0.2.2/24 dev eth0
/busybox ip link set eth0 up

# The journal is committed only when a program asks, so that a missing sync cannot go unnoticed.
/busybox mount -t ext4 -o commit=3600,noinit_itable /dev/vda1 /root
/busybox mount -t sysfs sysfs /root/sys
/busybox mount -t tmpfs -o mode=755 tmpfs /root/sys/firmware
/busybox cp -a /root/var/lib/jsetup-lab/firmware/. /root/sys/firmware
/busybox mount -o move /dev /root/dev
exec /busybox switch_root /root /lib/systemd/systemd
