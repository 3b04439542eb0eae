# shellcheck shell=sh
# Brings the running system in line with /etc/fstab for one mount point.
# Arguments: reload|mount|unmount PATH

reload_fstab
case $1 in
mount)
    [ -z "$(source_on "$2")" ] || exit 0
    file=$(find "$2" -mindepth 1 ! -type d -print -quit)
    [ -z "$file" ] || fail unsafe-path "a mount on $2 would hide $file" "move the files away, then try again"
    mount --target "$2"
    # With `nofail`, mount succeeds even if it finds no device.
    [ -n "$(source_on "$2")" ] || fail unknown-device "mount did not find the device for $2" "check it with \`lsblk -f\`"
    ;;
unmount) unmount "$2" ;;
esac
