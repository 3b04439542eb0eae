# shellcheck shell=sh
# Arguments: VERB BACKUP BEFORE GROUP

# Prints the first file on a local disk that belongs to a group. Arguments: GID SECONDS DEPTH
first_file_of() (
    number=$1 seconds=$2 depth=$3
    set -f
    IFS='
'
    # shellcheck disable=SC2046 # Each line is one mount point.
    set -- / $(findmnt -ln -o TARGET -t ext2,ext3,ext4,xfs,btrfs,f2fs,zfs,jfs,bcachefs | grep -vx / || :)
    timeout "$seconds" find "$@" -xdev -maxdepth "$depth" \
        \( -path /var/lib/jsetup -o -path /var/lib/docker -o -path /var/lib/containerd \) -prune \
        -o -gid "$number" -print -quit 2>/dev/null || :
)

entry=$(getent group "$4") || [ $? = 2 ]
case $1 in
observe) if [ -n "$entry" ]; then echo "present ${entry%:*}"; else echo absent; fi ;;
restore)
    if [ "$3" = absent ] && [ -n "$entry" ]; then
        [ -z "${entry##*:}" ] || fail kept "the group $4 stays, as it has other members: ${entry##*:}"
        gid=${entry%:*}
        user=$(getent passwd | awk -F: -v gid="${gid##*:}" '$4 == gid { print $1; exit }')
        [ -z "$user" ] || fail kept "the group $4 stays, as it is now the primary group of $user"
        # Such a file would pass to the next group that gets this number. The search ends in time for the guard,
        # and looks near the top first, so that one large folder cannot use all the time up.
        file=$(first_file_of "${gid##*:}" 3 4)
        [ -n "$file" ] || file=$(first_file_of "${gid##*:}" 7 4096)
        [ -z "$file" ] || fail kept "the group $4 stays, as $file belongs to it"
        groupdel -- "$4"
    elif [ "$3" != absent ] && [ -z "$entry" ]; then
        # The group was removed by a step, or by a revert that the guard is rolling back.
        groupadd --gid "${3##*:}" -- "$4"
    fi
    ;;
esac
