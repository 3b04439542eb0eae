# shellcheck shell=sh disable=SC2154 # $newline comes from lib/listing.sh
# Unpacks an uploaded tar file in a workshop, and then moves its paths into place, so that no file is
# ever seen half written.
# Arguments: PATH BATCH... The lines of a batch are a folder that exists below PATH, the owner that it
# gets or else `-`, and the paths to move into it.

path=$1
shift
workshop "${path%/}/new"
mkdir new
{ payload && : >received; } | tar -xp --ignore-zeros --numeric-owner --same-owner --touch -f - -C new
[ -e received ] || fail ssh-unreachable "the upload was cut off" "try again"
sync -f .
exec 7<.

set -f
IFS=$newline
for batch; do
    # shellcheck disable=SC2086 # the lines of the batch
    set -- $batch
    enter "$path/$1"
    [ "$2" = - ] || chown -- "$2" .
    shift 2
    [ $# = 0 ] || move_here "$@"
done
sync -f .
