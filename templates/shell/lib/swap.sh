# shellcheck shell=sh
# Makes swap files, and switches swap on and off. Needs lib/fail.sh and lib/paths.sh.

# Prints `absent`, `other`, or `swap BYTES MODE UID:GID` for the path $1.
swap_file_state() {
    if [ ! -e "$1" ] && [ ! -L "$1" ]; then
        echo absent
    elif [ ! -L "$1" ] && [ -f "$1" ] && has_swap_signature "$1"; then
        stat -c 'swap %s %a %u:%g' -- "$1"
    else
        echo other
    fi
}

# The signature ends the first page of memory.
has_swap_signature() {
    signature=$(dd if="$1" bs=10 count=1 skip=$(($(getconf PAGESIZE) - 10)) iflag=skip_bytes status=none | tr -d '\0')
    [ "$signature" = SWAPSPACE2 ]
}

# Prints the line of /proc/swaps for the path $1, if that swap is on.
swap_line() {
    WANTED=$1 awk '{ name = $1; gsub(/\\040/, " ", name) } name == ENVIRON["WANTED"]' /proc/swaps
}

swap_on() {
    [ -n "$(swap_line "$1")" ] && return
    options=$(findmnt --fstab -nro OPTIONS -t swap --source "$1" | head -n 1)
    swapon -o "${options:-sw}" -- "$1" || [ -n "$(swap_line "$1")" ]
}

# What is swapped out has to fit into memory and the other swap, or the kernel starts killing programs.
swap_off() {
    line=$(swap_line "$1")
    [ -n "$line" ] || return 0
    short=$(printf '%s\n' "$line" | awk '
        FILENAME != "/proc/meminfo" { need = $4; room = $4 - $3 }
        $1 == "MemAvailable:" { room += $2 * 0.9 }
        $1 == "SwapFree:" { room += $2 }
        END { if (need > room) printf "%d", (need - room) / 1024 + 1 }' - /proc/meminfo)
    [ -z "$short" ] || fail memory-short "$1 cannot be switched off, as what it holds needs $short MiB more memory than is free" \
        "stop the programs that use much memory, or reboot, then try again"
    swapoff -- "$1"
}

remove_swap_file() {
    case $(swap_file_state "$1") in
    absent) return ;;
    other) fail unsafe-path "$1 is not a swap file" "move it away, or name another path" ;;
    esac
    swap_off "$1"
    enter "${1%/*}"
    rm -f "./${1##*/}"
    sync .
}

# make_swap_file PATH BYTES: the file gets its name only once it is whole.
make_swap_file() {
    workshop "$1"
    (umask 077 && : >new)
    file_system=$(stat -f -c %T .)
    [ "$file_system" != btrfs ] || chattr +C new
    # Older kernels cannot swap to space that XFS or F2FS has only reserved.
    if [ "$file_system" != ext2/ext3 ] || ! fallocate -l "$2" new 2>/dev/null; then
        dd if=/dev/zero of=new bs=4M count="$2" iflag=count_bytes conv=notrunc status=none
    fi
    mkswap new >/dev/null
    [ ! -e "$1" ] || fail unsafe-path "$1 appeared while the swap file was made" "try again"
    publish
}

zram_in_use() {
    awk '$1 ~ /^\/dev\/zram[0-9]+$/ { print $1 }' /proc/swaps
}

# NVIDIA's unit has no action to stop, and cannot set the size of a device that was not reset.
zram_off() {
    for device in $(zram_in_use); do
        swap_off "$device"
        # udev may have the device open for a moment.
        for _ in 1 2 3 4 5 6 7 8 9 10; do
            { echo 1 >"/sys/block/${device##*/}/reset"; } 2>/dev/null && break
            sleep 0.5
        done
    done
}

# Runs the unit $1, which may return before its script has ended.
zram_on() {
    systemctl restart -- "$1"
    for _ in $(seq 120); do
        case $(systemctl show -p SubState --value -- "$1") in running | start*) sleep 0.5 ;; *) break ;; esac
    done
    [ -n "$(zram_in_use)" ] || fail not-in-effect "$1 ran, but set up no zram" "\`journalctl -u $1\` may say why"
}
