# shellcheck shell=sh disable=SC2154 # $rest comes from lib/paths.sh
# A home folder that jsetup made. It is removed only while it holds nothing of the user's.
# The state is `absent`, or `present UID:GID`.
# Arguments: VERB BACKUP BEFORE PATH

home=$4

# Prints what is below the current folder, but for unchanged copies from /etc/skel and for the empty
# files that a login leaves.
own_files() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    find . -xdev -mindepth 1 ! -type d -exec sh -c '
        for path; do
            original=/etc/skel/$path
            case $path in
            ./.cache/motd.legal-displayed | ./.sudo_as_admin_successful) original=/dev/null ;;
            esac
            if [ -L "$path" ]; then
                [ "$(readlink "$path")" != "$(readlink "$original")" ] || continue
            elif [ -f "$path" ] && [ -e "$original" ] && cmp -s "$path" "$original"; then
                continue
            fi
            printf "%s\0" "$0${path#.}"
        done' "$home" {} + -o -type d \( -empty -o -exec mountpoint -q {} \; \) \
        -exec sh -c 'case $1 in ./.cache) ;; *) [ -d "/etc/skel/$1" ] || printf "%s\0" "$0${1#.}" ;; esac' "$home" {} \; |
        tr '\n\0' '?\n'
}

walk "$home"
case $1:${rest:+absent}:$3 in
observe::*) stat -c 'present %u:%g' . ;;
observe:*) echo absent ;;
keeps::absent) own_files | sed 's/%/%25/g' ;;
restore::absent)
    files=$(own_files)
    [ -z "$files" ] ||
        fail kept "$home stays, as it holds the user's files, such as $(printf '%s\n' "$files" | head -n 1)"
    cd ..
    rm -rf --one-file-system "./${home##*/}"
    sync .
    ;;
restore:absent:present*)
    # The guard is rolling a revert back.
    make_home "$home" "${3#present }"
    ;;
esac
