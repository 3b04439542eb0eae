# shellcheck shell=sh
# Arguments: USER

remove_user "$1"
