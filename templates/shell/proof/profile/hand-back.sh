# shellcheck shell=sh disable=SC2154 # the guard sets $began
# Gives the user the files that a run as root made in the user's folders and in the shared ones.
# Arguments: USER HOME FOLDER

user=$1
case $3/ in "$2"/*) set -- "$2" ;; *) set -- "$2" "$3" ;; esac
hand_back "$user" "$began" "$@" /tmp /var/tmp /dev/shm
