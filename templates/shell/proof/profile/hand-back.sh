# shellcheck shell=sh disable=SC2154 # the guard sets $began
# Gives the user the files that a run as root made in the user's folders and in the shared ones.
# Those have the user's group, which tells them from the files of root's other programs.
# Arguments: USER HOME FOLDER

uid=$(id -u -- "$1") gid=$(id -g -- "$1")
[ "$gid" != 0 ] || exit 0
case $3/ in "$2"/*) set -- "$2" ;; *) set -- "$2" "$3" ;; esac
PATH=/usr/bin:/bin
cd /
for top in "$@" /tmp /var/tmp /dev/shm; do
    # What root made where the user may not write is none of the user's.
    [ -n "$(find "$top/" -maxdepth 0 \( -user "$uid" -o -perm -002 -o -group "$gid" -perm -020 \) 2>/dev/null)" ] || continue
    find "$top/" -xdev -user 0 -group "$gid" -newerct "@$((began - 1))" \( -type d -o -links 1 \) \
        -execdir chown -h "$uid" {} + 2>/dev/null || :
done
