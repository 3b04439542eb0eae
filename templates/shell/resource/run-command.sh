# shellcheck shell=sh
# Runs the user's command as a job. It reaches sh on a descriptor, so it is in no argument list.
# Needs lib/process.sh and lib/sync.sh.
# Arguments: COMMAND COUNTER (see undo/command.sh; empty if the step has no `undo`) HAS_SECRET

# jsetup may be cut off, and then nobody removes the job's folder until the next run.
if $3; then rm -f "$0"; fi

if [ -n "$2" ]; then
    [ -d "${2%/*}" ] || mkdir "${2%/*}"
    echo >>"$2"
    sync "$2" "${2%/*}" "${2%/*/*}"
fi

status=0
printf '%s\n' "$1" | sh /dev/fd/4 4<&0 </dev/null || status=$?
# After a power cut, the path in `creates` could otherwise be there without its content.
sync_disks

if $3 && ! alive "$(cat "${0%/*}/owner")"; then : >"${0%/*}/log"; fi
exit "$status"
