# shellcheck shell=sh disable=SC2015 # either test may fail
# Makes an ext4 file system on a device that is still blank. mkfs writes the superblock last, so a
# device whose format is cut off is blank again.
# Arguments: DEVICE BYTES

[ -b "$1" ] && [ "$(blockdev --getsize64 "$1")" = "$2" ] ||
    fail changed-since "$1 is no longer the device that was planned for, so it is not formatted" "plan again"
obstacle=$(why_not_blank "$1")
[ -z "$obstacle" ] || fail device-not-blank "$1 is not formatted, as $obstacle" "look at it with \`lsblk -f $1\`"
mkfs.ext4 -q -- "$1" </dev/null
sync -- "$1"
# systemd unmounts a file system whose UUID udev has not told it of.
udevadm trigger --action=change --name-match="$1" || :
udevadm settle --timeout=60 || :
