# shellcheck shell=sh
# Mounts and unmounts what /etc/fstab names. Needs lib/fail.sh.

# Has systemd make its units from /etc/fstab again. With the old ones, it would undo a mount of another device.
reload_fstab() {
    [ ! -d /run/systemd/system ] || systemctl daemon-reload
}

# Prints the source of what is mounted on $1, or nothing.
source_on() {
    findmnt -nvo SOURCE -t noautofs --mountpoint "$1" | tail -n 1
}

# Prints some of what keeps the file system on $1 busy.
users_of() {
    findmnt -Rrno TARGET --mountpoint "$1" | sed '1d; s/^/the mount /'
    awk -v folder="$1/" 'index($1, folder) == 1 { print "the swap file " $1 }' /proc/swaps
    grep -Fhs -- "$1/" /sys/block/loop*/loop/backing_file | sed 's/^/a loop device on /'
    find /proc/[0-9]*/cwd /proc/[0-9]*/exe /proc/[0-9]*/fd -maxdepth 1 -type l -printf '%p %l/\n' 2>/dev/null |
        grep -F -- " $1/" | cut -d / -f 3 | sort -un | while read -r pid; do
        echo "$(cat "/proc/$pid/comm" 2>/dev/null) (process $pid)"
    done
}

unmount() {
    cd /
    while [ -n "$(source_on "$1")" ]; do
        said=$(umount -- "$1" 2>&1) && continue
        users=$(users_of "$1" | head -n 6 | tr '\n' , | sed 's/,$//; s/,/, /g')
        fail target-busy "$1 cannot be unmounted${users:+, as it is in use by }${users:-: $said}" \
            "stop what uses it, or reboot, and run this command again; the next boot does not mount it"
    done
}
