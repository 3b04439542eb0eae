#!/bin/sh
# Process 1 of a board's new namespaces: mounts what a kernel would, then becomes systemd.
# usage: boot.sh BOARD_DIRECTORY NAME
set -eu
board=$1
name=$2
read -r withheld <"$(dirname "$0")/withheld-capabilities"
# /proc is still the host's, so this is the id by which the host knows us.
read -r outer_pid _ </proc/self/stat

cd "$board/disk/root"
mount -t tmpfs -o mode=755 tmpfs run
mkdir run/jsetup-lab

mount -t tmpfs -o mode=755 tmpfs dev
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty dev/
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=0666,mode=620,gid=5 devpts dev/pts
ln -s pts/ptmx dev/ptmx

# The kernel is the host's: its settings are read-only, and a few are covered by private files.
mount -t proc proc proc
for shared in proc/sys proc/sysrq-trigger proc/irq proc/bus; do
    [ ! -e $shared ] || mount --bind -o ro $shared $shared
done
private_setting() {
    [ -e "proc/sys/$1" ] || return 0
    echo "$2" >"run/jsetup-lab/${1##*/}"
    mount --bind "run/jsetup-lab/${1##*/}" "proc/sys/$1"
}
read -r boot_id </proc/sys/kernel/random/uuid
private_setting kernel/random/boot_id "$boot_id"
private_setting kernel/perf_event_paranoid 2
private_setting kernel/kptr_restrict 1
private_setting vm/swappiness 60
private_setting fs/inotify/max_user_watches 8192
private_setting net/ipv4/ip_local_port_range "$(printf '32768\t60999')"

# The board cannot switch swap on or off (forbid_swap.py), and does not see this machine's.
if [ -e proc/swaps ]; then
    head -n 1 proc/swaps >run/jsetup-lab/swaps
    mount --bind -o ro run/jsetup-lab/swaps proc/swaps
fi

# Thor's driver reads its options when it loads, once in a boot.
if grep -qs '"soc": "t264"' var/lib/jsetup-lab/gpu.json; then
    mount -t tmpfs -o mode=755 tmpfs proc/driver
    mkdir proc/driver/nvidia
    restricted=$(cat etc/modprobe.d/*.conf 2>/dev/null |
        sed -n 's/^options nvidia .*NVreg_RestrictProfilingToAdminUsers=\([01]\).*/\1/p' | tail -n 1)
    echo "RmProfilingAdminOnly: ${restricted:-1}" >proc/driver/nvidia/params
fi

mount -t sysfs -o ro sysfs sys
mount --bind -o ro var/lib/jsetup-lab/firmware sys/firmware
mount -t cgroup2 cgroup2 sys/fs/cgroup

echo "$outer_pid" >"$board/init.pid"
pivot_root . mnt
cd /
umount -l /mnt
echo "$name" >/run/jsetup-lab/name
exec setpriv --bounding-set "$withheld" env -i container=jsetup-lab /lib/systemd/systemd
