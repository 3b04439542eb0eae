# shellcheck shell=sh
# Removes whole folders. Needs lib/fail.sh and lib/paths.sh.

# Fails if a disk is mounted at or below the folder $1, or if the kernel swaps to a file there.
refuse_busy() {
    for table in self/mountinfo:5:'a mount point' swaps:1:'a swap file in use'; do
        [ -e "/proc/${table%%:*}" ] || continue
        column=${table#*:}
        found=$(folder=$1 awk -v column="${column%%:*}" '{
            path = $column
            gsub(/\\040/, " ", path); gsub(/\\011/, "\t", path); gsub(/\\012/, "\n", path); gsub(/\\134/, "\\", path)
            if (index(path "/", ENVIRON["folder"] "/") == 1) { print path; exit }
        }' "/proc/${table%%:*}")
        [ -z "$found" ] || fail unsafe-path "$1 cannot be removed, as $found is ${column#*:}" \
            "take that out of use first, or name another path"
    done
}

# Takes the folder $1 out of sight in one move. It is deleted with the workshop.
remove_folder() {
    refuse_busy "$1"
    workshop "$1"
    mv -T "../${1##*/}" old
    sync ..
}
