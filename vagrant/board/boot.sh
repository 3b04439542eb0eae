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
# Of the host's classes of devices a board keeps two, and it gains the GPU's clock and the counters
# of over-current events, at the paths that jetson_stats reads.
class=run/jsetup-lab/class
case $(sed -n 's/.*"soc": "\([^"]*\)".*/\1/p' var/lib/jsetup-lab/gpu.json 2>/dev/null) in
t210) gpu=57000000.gpu counter='' ;;
t186) gpu=17000000.gp10b counter='' ;;
t194) gpu=17000000.gv11b counter=irq_cnt ;;
t234) gpu=17000000.gpu counter=event_cnt ;;
t264) gpu=gpu-gpc-0 counter=event_cnt ;;
*) gpu='' ;;
esac
if [ -n "$gpu" ]; then
    mkdir -p $class/net $class/block $class/devfreq/$gpu $class/hwmon/hwmon0
    mode=$(sed -n 's/^pmode:0*\([0-9]\)/\1/p' var/lib/nvpmodel/status 2>/dev/null || :)
    cap=$(cat etc/nvpmodel/*.conf 2>/dev/null |
        sed -n "/^< POWER_MODEL ID=${mode%% *} /,/^\$/s/^GPU MAX_FREQ \([0-9][0-9]*\)/\1/p" | tail -n 1)
    echo 306000000 612000000 918000000 1300500000 >$class/devfreq/$gpu/available_frequencies
    echo 306000000 >$class/devfreq/$gpu/min_freq
    echo "${cap:-1300500000}" | tee $class/devfreq/$gpu/cur_freq >$class/devfreq/$gpu/max_freq
    if [ -n "$counter" ]; then
        echo soctherm_oc >$class/hwmon/hwmon0/name
        for alarm in 1 2 3; do echo 0 >"$class/hwmon/hwmon0/oc${alarm}_$counter"; done
    fi
    install -m 666 /dev/null run/jsetup-lab/gpu-busy-until
    mount --bind -o ro $class sys/class
    mkdir run/sysfs
    mount -t sysfs -o ro sysfs run/sysfs
    for kept in net block; do mount --bind run/sysfs/class/$kept sys/class/$kept; done
    umount run/sysfs
    rmdir run/sysfs
fi
mount -t cgroup2 cgroup2 sys/fs/cgroup

echo "$outer_pid" >"$board/init.pid"
pivot_root . mnt
cd /
umount -l /mnt
echo "$name" >/run/jsetup-lab/name
exec setpriv --bounding-set "$withheld" env -i container=jsetup-lab /lib/systemd/systemd
