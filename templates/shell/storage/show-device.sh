# shellcheck shell=sh
# Describes the block device that SOURCE names, as lines of KEY=VALUE. `match` comes once for each
# device that fits, and the rest only if there is exactly one.
# Arguments: SOURCE (a path, UUID=… or LABEL=…)

matching() { blkid -c /dev/null -o device -t "$1" || [ $? = 2 ]; }

# Lists the device $1 and its partitions, or else all devices, for an error message.
list() { lsblk -pno NAME,SIZE,FSTYPE,LABEL,MOUNTPOINT -e 1,7 "$@" | grep -v /dev/zram | sed 's/^/listing=/'; }

case $1 in
/*) devices=$(readlink -e -- "$1") && [ -b "$devices" ] || devices='' ;;
# blkid takes the quotes off, so that a label may itself start with one.
*) devices=$(matching "${1%%=*}=\"${1#*=}\"") ;;
esac
for device in $devices; do echo "match=$device"; done
if [ ! -b "$devices" ]; then
    list
    exit
fi

stat -c 'number=%t:%T' -- "$device"
echo "size=$(blockdev --getsize64 "$device")"
found=$(signatures "$device")
printf '%s\n' "$found"
for part in "/sys/class/block/${device##*/}"/*/partition; do
    [ ! -e "$part" ] || found=''
done
case $found in
*USAGE=filesystem*)
    echo mountable=yes
    uuid=$(printf '%s\n' "$found" | sed -n 's/^UUID=//p')
    [ -z "$uuid" ] || matching "UUID=$uuid" | grep -Fxv -- "$device" | sed 's/^/twin=/'
    ;;
*)
    obstacle=$(why_not_blank "$device")
    echo "${obstacle:+obstacle=}${obstacle:-blank=yes}"
    echo "model=$(lsblk -dno MODEL -- "$device")"
    list -- "$device"
    ;;
esac
