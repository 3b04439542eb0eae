# shellcheck shell=sh disable=SC2154 # the variables come from lib/docker-data.sh
# `survey` prints how Docker's data gets to these roots, its size, and whether they are on another disk.
# Arguments: survey|copy DOCKER_ROOT CONTAINERD_ROOT

survey_moves "$2" "$3"
[ -z "$foreign" ] || fail unsafe-path "$foreign holds files that are not Docker's, and Docker would close it to other users" \
    "give \`data_root\` a folder of its own, such as $foreign/docker"
case $1:$how in
survey:*) echo "$how $bytes $is_other_disk" ;;
copy:move) copy_stores "$2" "$3" ;;
esac
