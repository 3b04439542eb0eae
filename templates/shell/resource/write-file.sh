# shellcheck shell=sh
# Replaces a file atomically. Owner, mode and extended attributes stay unless given.
# Arguments: PATH MODE OWNER GROUP, then `inline TEXT`, `encoded BASE64`, `stream` or `ahead`.
# `ahead` is `stream` that leaves the file in its workshop for publish-file.sh, and prints which.
# The variable jsetup_new_mode may give a new file another mode than 644.

mode=$2 old=../${1##*/}
workshop "$1"
if [ -e "$old" ]; then
    cp -aT --attributes-only "$old" new
else
    : >new
    mode=${mode:-${jsetup_new_mode:-644}}
fi
if [ -L new ] || [ ! -f new ]; then
    fail unsafe-path "$1 is not a regular file" "move it away, or name another path"
fi
mode=${mode:-$(stat -c %a new)}

case $5 in
inline) printf '%s' "$6" >new ;;
encoded) printf '%s' "$6" | base64 -d >new ;;
stream | ahead) payload >new ;;
esac
[ -z "$3" ] || chown -- "$3" new
[ -z "$4" ] || chgrp -- "$4" new
chmod "$mode" new
if [ "$5" = ahead ]; then
    stat --printf %d:%i .
    trap - EXIT
else
    publish
fi
