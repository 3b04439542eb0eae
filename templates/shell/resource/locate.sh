# shellcheck shell=sh disable=SC2154 # $rest and $link_owners come from lib/paths.sh
# Where PATH leads. Prints, each ending in a NUL: the deepest directory that exists, what is left
# of the path, and the modes of that directory and of those above it, with the word `secret`
# after them if list-secret-file.sh has listed the path. Then comes the file's content, as
# lib/content.sh prints it.
# Arguments: PATH LIMIT

walk "$1" resolve

# A user's link may lead only into what that user owns anyway.
for user in $link_owners; do
    place=${PWD%/}/${rest%%/*}
    until [ -e "$place" ] && [ "$(stat -c %u "$place")" = "$user" ]; do
        place=${place%/*}
        [ -n "$place" ] || fail unsafe-path \
            "$1 leads through a link of the user $(id -nu "$user" 2>/dev/null || echo "$user") to ${PWD%/}/$rest, which is not theirs" \
            "root follows no such link: remove it, or name the real path in the recipe"
    done
done

printf '%s\0%s\0' "$PWD" "$rest"
limit=$2 folder=${PWD%/}
set -- /
while [ -n "$folder" ]; do
    set -- "$@" "$folder"
    folder=${folder%/*}
done
stat --printf '%a ' -- "$@"
list=/var/lib/jsetup/secret-files
if [ -e $list ] && grep -qxF -- "${PWD%/}${rest:+/}$rest" $list; then printf secret; fi
printf '\0'
content "./$rest" "$limit" nofollow
