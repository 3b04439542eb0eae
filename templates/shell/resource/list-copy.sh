# shellcheck shell=sh
# Arguments: FOLDER NAMES

[ -d "$1" ] || exit 0
cd -P "$1" || exit
listing "$2"
