# shellcheck shell=sh
# What is mounted on a folder now. The state is `unmounted`, or `mounted` and the UUID if there is one.
# Arguments: VERB BACKUP BEFORE PATH

source=$(source_on "$4")
case $1:$3 in
observe:*)
    uuid=''
    [ ! -b "$source" ] || uuid=$(blkid -p -s UUID -o value -- "$source") || :
    if [ -n "$source" ]; then echo "mounted $uuid"; else echo unmounted; fi
    ;;
# A revert of several steps may get here before it has restored /etc/fstab.
save:*) [ -z "$source" ] || findmnt -no OPTIONS --mountpoint "$4" | tail -n 1 >"$2" ;;
restore:unmounted)
    reload_fstab
    unmount "$4"
    ;;
restore:mounted*)
    reload_fstab
    unmount "$4"
    if findmnt --fstab --mountpoint "$4" >/dev/null; then
        mount --target "$4" || :
    elif [ "$3" != mounted ]; then
        mount -o "$(cat "$2" 2>/dev/null || echo defaults)" -U "${3#mounted }" "$4" || :
    fi
    [ -n "$(source_on "$4")" ] || fail kept "$4 stays unmounted, as what was there cannot be mounted now"
    ;;
esac
