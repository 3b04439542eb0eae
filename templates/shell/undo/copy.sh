# shellcheck shell=sh disable=SC2154,SC2016 # $rest and $newline come from the libraries; the $ of awk
# The paths that a copied folder adds or replaces. What somebody has edited since stays.
# Arguments: VERB BACKUP BEFORE PATH TAG WRITTEN. TAG only tells one copy from another. WRITTEN has a
# line for each path and for the folders above it, with the first three fields of `listing`. The third
# is `owner` for a folder that gets a new owner.
# The state is the listing of those paths. Its first line is `files` if it has any to back up.

verb=$1 backup=$2 before=$3 path=$4 written=$6
tab=$(printf '\t')

# Prints the state of the current folder. Of a folder, it has only what the copy changes.
state() {
    listed=$(listing "$(printf '%s\n' "$written" | cut -f 1)") || exit
    printf '%s\n' "$written" = "$listed" | awk -F '\t' '
        $0 == "=" { is_listed = 1 }
        NF < 2 { next }
        !is_listed { change[$1] = $3; next }
        $2 == "d" { $0 = $1 "\td\t" (change[$1] == "owner" ? $5 : "-") }
        { has_files += $2 != "d"; line[++count] = $0 }
        END { print (has_files ? "files" : "directory"); for (i = 1; i <= count; i++) print line[i] }'
}

observe() (
    walk "$path"
    if [ -n "$rest" ]; then echo directory; else state; fi
)

files_of() { printf '%s\n' "$1" | awk -F '\t' 'NF > 1 && $2 != "d"'; }

# Prints a line for each folder and action, the deepest first: ./FOLDER, the action, and its paths.
actions() {
    now=$(observe)
    printf '%s\n' "$before" = "$now" = "$written" | awk -F '\t' '
        $0 == "=" { part++ }
        NF < 2 { next }
        part == 0 { old[$1] = $0; old_content[$1] = $2 FS $3; old_owner[$1] = $3; next }
        part == 1 { now[$1] = $0; content[$1] = $2 FS $3; type[$1] = $2; next }
        old[$1] == now[$1] { next }
        {
            name = folder = $1
            if (!sub(/\/[^\/]*$/, "", folder)) folder = ""
            is_ours = now[name] == "" || content[name] == $2 FS $3 || content[name] == old_content[name]
            if ($2 == "d" && type[name] == "d" && old[name] == "") action = "rmdir"
            else if ($2 == "d" && type[name] == "d") { action = "chown"; folder = name; name = old_owner[name] }
            else if ($2 == "d" && now[name] == "") next
            else if ($2 == "d" || !is_ours) action = "keep"
            else if (old[name] == "") action = "remove"
            else action = folder == "" || type[folder] == "d" ? "restore" : "keep"
            key = "./" folder FS action
            paths[key] = paths[key] FS name
        }
        END { for (key in paths) print key paths[key] }' | sort -r
}

damaged() {
    fail journal-unreadable "the backup $backup of the files in $path is damaged" "put a sound copy there"
}

case $verb in
observe) observe ;;
save)
    now=$(observe)
    [ "${now%%"$newline"*}" = files ] || exit 0
    enter "$path"
    files_of "$now" | cut -f 1 | sed 's|^|./|' | tr '\n' '\0' |
        tar -c --xattrs --numeric-owner --no-recursion --no-unquote --null -T - -f "$backup"
    ;;
check) [ -z "$(files_of "$before")" ] || tar -tf "$backup" >/dev/null 2>&1 || damaged ;;
keeps)
    actions | folder=${path%/} awk -F '\t' '$2 == "keep" {
        for (i = 3; i <= NF; i++) { kept = ENVIRON["folder"] "/" $i; gsub(/%/, "%25", kept); print kept } }'
    ;;
restore)
    sweep
    walk "$path"
    [ -z "$rest" ] || [ -z "$(files_of "$before")" ] || fail kept "$path is gone; its old files are in $backup"
    [ -z "$rest" ] || exit 0
    due=$(actions)
    case $due in *"${tab}restore$tab"*)
        workshop "${path%/}/new"
        mkdir new
        tar -xp --xattrs --xattrs-include='*' --numeric-owner --same-owner -f "$backup" -C new
        [ "$(files_of "$(cd new && state)")" = "$(files_of "$before")" ] || damaged
        sync -f .
        exec 7<.
        ;;
    esac
    set -f
    IFS=$newline
    for line in $due; do
        IFS=$tab
        # shellcheck disable=SC2086 # the fields of the line
        set -- $line
        folder=$1 action=$2
        shift 2
        [ "$action" != keep ] || continue
        enter "$path/$folder"
        case $action in
        chown) chown -- "$1" . ;;
        restore) move_here "$@" ;;
        remove) printf '%s\n' "$@" | sed 's|.*/||' | xargs -d '\n' rm -f -- ;;
        rmdir) printf '%s\n' "$@" | sed 's|.*/||' | xargs -d '\n' rmdir --ignore-fail-on-non-empty -- ;;
        esac
    done
    sync -f .
    left=$(actions | folder=${path%/} awk -F '\t' '
        { for (i = 3; i <= NF; i++) if (++count <= 20) printf "%s%s/%s", (count > 1 ? ", " : ""), ENVIRON["folder"], $i }
        END { if (count > 20) printf " and %d more", count - 20 }')
    [ -z "$left" ] || fail kept "these stay, as they were edited or hold files that jsetup did not put there: $left"
    [ "$(observe)" = "$before" ] || fail kept "a folder that was in $path before is gone"
    ;;
esac
