# shellcheck shell=sh
# Arguments: PATH UID:GID

make_home "$1" "$2"
