# shellcheck shell=sh disable=SC2154 # $identity comes from lib/process.sh
# Runs a command in the user's folder. The variables are set here, and so are in no argument list.
# Arguments: SCRATCH FOLDER CLEAN_UP SAMPLE_MS SECONDS STOPS GROUP_OF NAME=VALUE... -- COMMAND...
# CLEAN_UP, SAMPLE_MS, SECONDS and GROUP_OF may each be empty.

scratch=$1 folder=$2 clean_up=$3 sample_ms=$4 seconds=$5 stops=$6 group_of=$7
shift 7

# The profiler lock is kept for as long as this shell runs.
identify $$
echo "$identity" >"$scratch/running"
rm -f "$scratch/ended" "$scratch/elapsed" "$scratch/samples"
[ -z "$clean_up" ] || start_guard "$clean_up"
# After Ctrl-C the profiler still has its report to write.
trap : INT

# Both are in this process group, which the supervisor kills when this script ends.
[ -z "$sample_ms" ] || sample "$sample_ms" >"$scratch/samples" 2>/dev/null 7>&- &
[ -z "$seconds" ] || count_down "$seconds" "$stops" >/dev/null 2>&1 7>&- &

status=0
(
    # Root takes the user's group, which marks the files that it makes. Ubuntu 18.04 has no setpriv.
    chroot=$(PATH=/usr/sbin:/usr/bin:/sbin:/bin command -v chroot) || chroot=false
    userspec=
    if [ -n "$group_of" ] && gid=$(id -g -- "$group_of") &&
        "$chroot" --userspec="0:$gid" --skip-chdir / true 2>/dev/null; then
        userspec=--userspec=0:$gid
    fi
    cd -- "$folder" || exit
    unset OLDPWD
    export TMPDIR="$scratch/tmp"
    # The user's variables may have the names of this script's, so those are no longer read.
    jsetup_chroot=$chroot jsetup_userspec=$userspec
    while [ "$1" != -- ]; do
        export "${1?}"
        shift
    done
    shift
    [ -z "$jsetup_userspec" ] || set -- "$jsetup_chroot" "$jsetup_userspec" --skip-chdir / "$@"
    exec "$@"
) 7>&- || status=$?
: >"$scratch/ended"
exit $status
