# shellcheck shell=sh

# hand_back USER SINCE FOLDER...: gives the user the files that a run as root has made in these folders
# since that second. Those have the user's group, which tells them from the files of root's other programs.
hand_back() (
    uid=$(id -u -- "$1") gid=$(id -g -- "$1") since=$2
    shift 2
    [ "$gid" != 0 ] || exit 0
    PATH=/usr/bin:/bin
    cd /
    for top; do
        # What root made where the user may not write is none of the user's.
        [ -n "$(find "$top/" -maxdepth 0 \( -user "$uid" -o -perm -002 -o -group "$gid" -perm -020 \) 2>/dev/null)" ] || continue
        find "$top/" -xdev -user 0 -group "$gid" -newerct "@$((since - 1))" \( -type d -o -links 1 \) \
            -execdir chown -h "$uid" {} + 2>/dev/null || :
    done
)
