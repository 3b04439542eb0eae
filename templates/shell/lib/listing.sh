# shellcheck shell=sh disable=SC2016 # the $ of awk and of the inner shell
# Lists many paths with a few processes. Their names hold no control characters.

newline='
'

# listing NAMES: prints a line for each of these paths below the current folder that exists. NAMES has
# one on each line, with a folder right before what it holds. The fields, between tabs, are the name,
# the type as find prints it, a file's sha256 or a link's target, the mode, and UID:GID.
listing() (
    set -f
    IFS=$newline link=/
    names=$(for name in $1; do
        # What lies behind a link is not in this folder.
        case $name in "$link"/*) continue ;; esac
        if [ -L "./$name" ]; then link=$name; elif [ ! -e "./$name" ]; then continue; fi
        printf './%s\n' "$name"
    done)
    [ -n "$names" ] || exit 0
    found=$(printf '%s\n' "$names" |
        { xargs -d '\n' sh -c 'exec find "$@" -maxdepth 0 -printf "%p\0%y\0%l\0%m\0%U:%G\0"' sh || echo failed; } |
        tr '\t\n\0' '??\n' | paste - - - - -)
    sums=$(printf '%s\n' "$found" | awk -F '\t' '$2 == "f" { print $1 }' | xargs -rd '\n' sha256sum --) || exit
    printf '%s\n' "$sums" "$found" | awk -F '\t' -v OFS='\t' '
        NF == 1 { sub(/^\\/, ""); sum[++files] = substr($0, 1, 64) }
        NF == 5 { if ($2 == "") exit 1; if ($2 == "f") $3 = sum[++done]; $1 = substr($1, 3); print }'
)

# move_here NAME...: moves these paths from ./new in the workshop, which is open as descriptor 7, into
# the current folder.
move_here() {
    printf '/proc/self/fd/7/new/%s\0' "$@" | xargs -0 mv -ft . --
}
