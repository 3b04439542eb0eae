# shellcheck shell=sh disable=SC2154 # $rest comes from lib/paths.sh
# A folder that is removed with all that it holds. Its state has its time of modification, which a
# restore keeps and a new folder of the same name lacks.
# Arguments: VERB BACKUP BEFORE PATH

verb=$1 backup=$2 before=$3 path=$4
name=./${path##*/}

# Second names take no room. On another disk, the files are copied.
duplicate() {
    cp -alT "$1" "$2" 2>/dev/null || { rm -rf "$2" && cp -aT --reflink=auto "$1" "$2"; } || { rm -rf "$2" && exit 1; }
    sync -f "$2"
}

check_backup() {
    [ "$before" = absent ] || [ -d "$backup" ] ||
        fail journal-unreadable "the backup $backup of $path is damaged: it is missing" "put a whole copy of the folder there"
}

walk "${path%/*}"
state=absent
if [ -z "$rest" ] && [ -d "$name" ] && [ ! -L "$name" ]; then state="folder $(date -r "$name" +%s.%N)"; fi

case $verb in
observe) echo "$state" ;;
save) [ "$state" = absent ] || { rm -rf "$backup" && duplicate "$name" "$backup"; } ;;
check) check_backup ;;
restore)
    sweep
    [ "$state" != "$before" ] || exit 0
    # The guard is rolling a revert back, and the folder's first backup is still there.
    if [ "$before" = absent ]; then
        remove_folder "$path"
        exit
    fi
    check_backup
    [ -z "$rest" ] || fail kept "the directory of $path is gone; the old folder is $backup"
    if [ -L "$name" ] || { [ -e "$name" ] && ! rmdir "$name" 2>/dev/null; }; then
        fail kept "$path stays, as it was made anew; the old folder is $backup"
    fi
    workshop "$path"
    duplicate "$backup" new
    publish
    ;;
esac
