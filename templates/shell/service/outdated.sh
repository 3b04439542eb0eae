# shellcheck shell=sh
# Prints the items that have changed since the unit started.
# Arguments: UNIT ITEM...

look_at "$1"
shift
outdated "$@"
