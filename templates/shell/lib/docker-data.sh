# shellcheck shell=sh disable=SC3013,SC2016,SC2034 # every sh has -ef; backticks are for the reader; callers read the variables
# Docker's data, which is in two stores: `docker`, and from Docker 29 on `containerd`. Needs lib/fail.sh.
#
# The settings alone say where a store is, so a power cut at any point leaves Docker with whole data. A
# move copies the store, then the settings change, and only then is the other copy deleted. That copy is
# deleted only while it is unfinished, or still as it was when the copying ended.

daemon_json=/etc/docker/daemon.json
containerd_toml=/etc/containerd/config.toml
# The record of a store's move has a line `FINGERPRINT FOLDER` for each of the two folders.
move_record=/var/lib/jsetup/docker-move
unfinished=.jsetup-unfinished-copy

root_of() {
    root=
    if [ "$1" = docker ] && [ -f $daemon_json ]; then
        root=$(tr -d '\000\r\n' <$daemon_json | sed -En 's,\\/,/,g; s/.*"(data-root|graph)"\s*:\s*"([^"]+)".*/\2/p')
    elif [ "$1" = containerd ] && [ -f $containerd_toml ]; then
        root=$(sed -En "/^\s*\[/q; s/^\s*root\s*=\s*[\"']([^\"']+)[\"'].*/\1/p" $containerd_toml)
    fi
    printf '%s\n' "${root:-/var/lib/$1}"
}

# each_entry FOLDER ACTION...: runs find on what a store has in that folder. containerd's may be inside Docker's.
each_entry() {
    folder=$1
    shift
    [ ! -d "$folder" ] ||
        find "$folder/" -mindepth 1 -maxdepth 1 ! -name lost+found ! -name containerd-root ! -name $unfinished "$@"
}

is_empty() {
    [ -z "$(each_entry "$1" -print -quit)" ]
}

# Whether a folder has an image, a container, a volume, a plugin or a swarm.
holds_data() {
    for entry in "$1"/image/*/imagedb/content/*/* "$1"/containers/* "$1"/volumes/*/ "$1"/plugins/*/config.json "$1"/swarm/* \
        "$1"/io.containerd.content.v1.content/blobs/*/* "$1"/io.containerd.snapshotter.*/snapshots/*; do
        [ ! -e "$entry" ] || return 0
    done
    return 1
}

fingerprint() {
    [ ! -d "$1" ] || find "$1/" -mindepth 1 -maxdepth 4 -name containerd-root -prune -o ! -name $unfinished -printf '%P %s %T@\n' |
        sort | cksum | tr ' ' -
}

# is_spare STORE FOLDER: whether the folder holds only a copy that a move left, which nothing uses.
is_spare() {
    live=$(readlink -m "$(root_of "$1")")
    if [ "$2" = "$live" ] || [ "$2" -ef "$live" ] || [ ! -f "$move_record-$1" ]; then return 1; fi
    [ ! -e "$2/$unfinished" ] || return 0
    ! is_empty "$live" && cut -d ' ' -f 2- "$move_record-$1" | grep -Fqx -- "$live" &&
        grep -Fqx -- "$(fingerprint "$2") $2" "$move_record-$1" &&
        [ -z "$(find /proc/[0-9]*/fd -lname "$2/*" -print -quit 2>/dev/null)" ]
}

# Ends every move, by deleting the copy that is not in use. Sets $left to the folders that had to stay.
finish_moves() {
    left=
    for store in containerd docker; do
        [ -f "$move_record-$store" ] || continue
        while read -r _ place; do
            if is_spare $store "$place"; then
                # A deletion that is cut off must be taken up again.
                : >"$place/$unfinished" && sync "$place"
                each_entry "$place" -exec rm -rf --one-file-system -- {} +
                sync -f "$place"
            elif [ "$place" != "$live" ] && holds_data "$place"; then
                left="$left $place"
            fi
            rm -f "$place/$unfinished"
            if [ "$place" != "$live" ] && [ "${place##*/}" = containerd-root ]; then rmdir "$place" 2>/dev/null || :; fi
        done <"$move_record-$store"
        rm "$move_record-$store"
        sync "${move_record%/*}"
    done
}

# each_move FUNCTION DOCKER_ROOT CONTAINERD_ROOT: calls the function for each store that is not yet at its
# new root, with $store, $from and $to set. An empty root leaves that store where it is.
each_move() {
    for store in docker containerd; do
        if [ $store = docker ]; then to=$2; else to=$3; fi
        [ -n "$to" ] || continue
        from=$(readlink -m "$(root_of $store)") to=$(readlink -m "$to")
        [ "$from" = "$to" ] || [ "$from" -ef "$to" ] || "$1"
    done
}

nearest_folder() {
    folder=$1
    while [ ! -d "$folder/" ]; do folder=${folder%/*}; done
    printf '%s/\n' "$folder"
}

survey_store() {
    another='give `data_root` a new folder of its own, such as /ssd/docker'
    case $to/:$from/ in "$from"/*:* | *:"$to"/*) fail unsafe-path "one of $from and $to is inside the other" "$another" ;; esac
    [ ! -e "$to" ] || [ -d "$to" ] || fail unsafe-path "$to is there, but is not a directory" "$another"
    near=$(nearest_folder "$to")
    kind=$(stat -f -c %T "$near")
    case $kind in msdos | vfat | exfat | fuse* | ntfs* | nfs* | cifs | smb* | tmpfs)
        fail unsafe-path "$to is on a $kind file system, which cannot hold Docker's images" "use a disk with ext4 or XFS"
        ;;
    esac
    if [ -d "$from/btrfs" ] || [ -d "$from/zfs" ]; then
        fail unsafe-path "$from holds btrfs or ZFS volumes, which a copy would not keep" 'carry the images over with `docker save` and `docker load`'
    fi
    if holds_data "$from"; then in_source=$from; fi
    if ! is_spare "$store" "$to"; then
        if holds_data "$to"; then in_destination=$to; fi
        if [ "$store" = docker ] && ! is_empty "$to" && [ ! -d "$to/containers" ]; then foreign=$to; fi
    fi
    [ ! -d "$from" ] || bytes=$((bytes + $(du -sxB1 --exclude=containerd-root "$from/" 2>/dev/null | cut -f 1)))
    [ "$(stat -c %d "$near")" = "$(stat -c %d "$(nearest_folder "$from")")" ] || is_other_disk=true
    how=move
}

# survey_moves DOCKER_ROOT CONTAINERD_ROOT: sets $how to `same`, `move`, or `adopt` if only the destination
# has data. It also sets $bytes, $is_other_disk, and $foreign to a destination with files that are not Docker's.
survey_moves() {
    how=same bytes=0 is_other_disk=false in_source='' in_destination='' foreign=''
    each_move survey_store "$1" "$2"
    [ -n "$in_destination" ] || return 0
    [ -z "$in_source" ] || fail unsafe-path "both $in_source and $in_destination hold Docker's images or volumes, which cannot be merged" \
        "stop Docker, rename the folder whose content you do not need, and try again"
    how=adopt
}

# Fails unless the surveyed stores fit into their destinations.
check_room() {
    needed=$((bytes + bytes / 20)) free=$(($(stat -f -c '%a * %S' "$near")))
    [ $free -ge $needed ] ||
        fail disk-full "Docker's data needs $((needed / 1000000)) MB in $near, where $((free / 1000000)) MB is free" \
            'free some space there, or delete images (`docker system df` lists their sizes), and try again'
}

write_record() {
    printf '%s %s\n' "$1" "$from" "$2" "$to" >"$move_record.new"
    sync "$move_record.new"
    mv "$move_record.new" "$move_record-$store"
    sync "${move_record%/*}"
}

mounts_in() {
    findmnt -lno TARGET | awk -v top="$1/" 'index($0, top) == 1'
}

copy_store() {
    # A slow dockerd gives up on its containers as it stops, and leaves their file systems mounted.
    mounts_in "$from" | grep -E '/overlay2/[^/]+/merged$|/containers/[^/]+/mounts/shm$|/rootfs/overlayfs/[^/]+$' |
        xargs -r -d '\n' umount -- || :
    mounted=$(mounts_in "$from" | head -n 1)
    [ -z "$mounted" ] || fail target-busy "$mounted is still mounted, so $from cannot be moved" "unmount it, or reboot"
    mkdir -p "$to" "${move_record%/*}"
    if [ -n "$(each_entry "$to" -exec find {} ! -type d -print -quit \;)" ]; then
        # It has no image or volume, so it is small.
        aside=$(mktemp -d "${move_record%/*}/docker-set-aside.XXXX")
        each_entry "$to" -exec mv -t "$aside" -- {} +
        sync -f "$aside"
        echo "what was in $to is now in $aside"
    fi
    write_record - -
    : >"$to/$unfinished" && sync "$to"
    echo "copying $from to $to"
    [ ! -d "$from" ] || chmod --reference="$from" "$to"
    each_entry "$from" -exec cp -ax -t "$to" -- {} +
    # Docker's unit takes an empty folder for a disk that is missing.
    [ "$store" != docker ] || mkdir -p "$to/tmp"
    sync -f "$to"
    write_record "$(fingerprint "$from")" "$(fingerprint "$to")"
    rm "$to/$unfinished" && sync "$to"
}
