# shellcheck shell=sh
# Looks at block devices. Needs lib/fail.sh.

# Prints what is written on the device $1, as lines of KEY=VALUE. It reads the device itself, and
# not blkid's cache.
signatures() {
    status=0
    blkid -p -o export -- "$1" || status=$?
    case $status in
    0 | 2) ;;
    8) echo AMBIGUOUS=yes ;;
    *) fail probe-failed "blkid cannot examine $1" "\`sudo dmesg\` may show a fault of the disk" ;;
    esac
}

# Prints the disks that a device is, or lies on.
disks_under() {
    lsblk -nsrpo NAME,TYPE -- "$1" | awk '$2 == "disk" || $2 == "loop" { print $1 }'
}

# Prints the bytes of the device $1 from the offset $2, $3 of them, in hexadecimal.
bytes_at() {
    # Before coreutils 8.32, od skips on a device by reading all that comes before.
    dd if="$1" bs="$3" count=1 skip="$2" iflag=skip_bytes status=none | od -An -v -tx1 | tr -d ' \n'
}

is_open_exclusively() {
    status=0
    perl -MFcntl -e 'sysopen(F, $ARGV[0], O_RDONLY | O_EXCL) or exit($! == 16 ? 16 : 1)' -- "$1" || status=$?
    [ $status = 0 ] || [ $status = 16 ] || fail probe-failed "cannot tell whether $1 is in use" "check that perl runs there"
    [ $status = 16 ]
}

# Prints why the device $1, a real path, is not blank, or nothing if it is. A probe that fails
# ends the script, so call it in an assignment.
why_not_blank() {
    set -e
    device=$1 sys=/sys/class/block/${1##*/}
    refuse() { printf '%s\n' "$1" && exit 0; }
    case ${device##*/} in
    zram* | ram* | mtdblock* | mmcblk*boot* | mmcblk*rpmb) refuse "it is memory, or holds the board's firmware" ;;
    esac

    # On a Jetson's own disk, the partitions of the kernel and the firmware have no signature.
    disks=$(disks_under "$device")
    [ -n "$disks" ] || refuse "it is not on a disk that jsetup knows"
    for disk in $disks; do
        parts=$(lsblk -nrpo NAME,MOUNTPOINT -- "$disk")
        ! printf '%s\n' "$parts" | grep -Eq ' /(boot.*|usr)?$' || refuse "the system runs from $disk"
        root=$(mountpoint -d /)
        ! lsblk -nro MAJ:MIN -- "$disk" | grep -Fxq "$root" || refuse "the system runs from $disk"
        for part in $(printf '%s\n' "$parts" | awk 'NR > 1 { print $1 }'); do
            found=$(signatures "$part")
            ! printf '%s\n' "$found" | grep -Eqx 'PART_ENTRY_NAME=(APP|A_kernel|kernel|kernel-dtb)' ||
                refuse "$disk holds the partitions that a Jetson boots from"
        done
    done

    found=$(signatures "$device")
    case $found in *AMBIGUOUS=yes*) refuse "it holds the signatures of several file systems" ;; esac
    kind=$(printf '%s\n' "$found" | sed -n 's/^TYPE=\(.*\)/the signature of \1/p; s/^PTTYPE=\(.*\)/a partition table (\1)/p' | head -n 1)
    [ -z "$kind" ] || refuse "it holds $kind"
    for part in "$sys"/*/partition; do
        [ ! -e "$part" ] || refuse "the kernel knows partitions on it"
    done

    size=$(blockdev --getsize64 "$device")
    [ "$size" -ge 16777216 ] || refuse "it is smaller than 16 MiB"
    [ "$(blockdev --getro "$device")" = 0 ] || refuse "it is read-only"
    # blkid reports a device that cannot be read as one without a signature.
    for start in 0 $((size - 4194304)); do
        dd if="$device" of=/dev/null bs=1M count=4 skip="$start" iflag=skip_bytes status=none ||
            fail probe-failed "$device cannot be read" "\`sudo dmesg\` may show a fault of the disk"
    done
    # blkid overlooks a GPT whose first sector is wiped. These bytes spell `EFI PART`.
    for offset in 512 4096 $((size - 512)) $((size - 4096)); do
        [ "$(bytes_at "$device" "$offset" 8)" != 4546492050415254 ] || refuse "it holds a partition table (gpt), or the backup of one"
    done
    [ "$(bytes_at "$device" 510 2)" != 55aa ] || refuse "it holds a boot sector"
    # wipefs only lists here. It goes on where blkid stops or has doubts.
    found=$(wipefs --no-act --parsable -- "$device")
    kind=$(printf '%s\n' "$found" | sed -n '/^#/!s/.*,//p' | head -n 1)
    [ -z "$kind" ] || refuse "it holds the signature of $kind"

    for holder in "$sys"/holders/*; do
        [ ! -e "$holder" ] || refuse "it is in use by ${holder##*/}"
    done
    ! grep -Fxqs -- "$device" /sys/block/loop*/loop/backing_file || refuse "it is in use by a loop device"
    ! is_open_exclusively "$device" || refuse "it is mounted, or in use by the kernel or a program"
    # udev opens a disk for a moment after each change, and writes nothing.
    for pid in $(find /proc/[0-9]*/fd -maxdepth 1 -lname "$device" 2>/dev/null | cut -d / -f 3); do
        program=$(cat "/proc/$pid/comm" 2>/dev/null) || continue
        case $program in *udev*) ;; *) refuse "it is in use by $program ($pid)" ;; esac
    done
}
