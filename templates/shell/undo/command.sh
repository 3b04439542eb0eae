# shellcheck shell=sh
# A `run` step that has an `undo`. COUNTER gets a byte just before each start of the step's command,
# and the state is the number of those starts.
# Needs lib/fail.sh and lib/sync.sh.
# Arguments: VERB BACKUP BEFORE COUNTER UNDO EXPORTS [agreed]

starts=0
[ ! -e "$4" ] || starts=$(stat -c %s "$4")

case $1 in
observe) echo "$starts" ;;
restore)
    # Only a revert, which has shown the command, may run it. No rollback does.
    [ "${7:-}" = agreed ] && [ "$starts" -gt "$3" ] || exit 0
    printf '%s%s\n' "$6" "$5" | sh /dev/fd/4 4<&0 </dev/null ||
        fail command-failed "the \`undo\` command failed with exit status $?" \
            "mend what it needs, and revert again; or, to revert without it, first run on the target:
sudo rm $4"
    sync_disks
    if [ "$3" = 0 ]; then rm "$4"; else truncate -s "$3" "$4"; fi
    rmdir "${4%/*}" 2>/dev/null || :
    ;;
esac
