# shellcheck shell=sh
# Arguments: PATH

remove_folder "$1"
