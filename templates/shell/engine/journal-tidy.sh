# shellcheck shell=sh
# Ends a revert: deletes the backups that are no longer needed, copies records that were kept in
# memory to the disk if there is room by now, and sets the reserve aside again.
# Arguments: JOURNAL FOLDER (this run's, or empty) RUNS_REMAIN (true or false) BACKUP...

journal=$1 own=$2 runs_remain=$3
shift 3
printf '%s\0' "$@" | xargs -0 rm -rf --
rm -f /run/jsetup/disk-is-full

case $own in /run/*)
    copy=$journal/.new
    rm -rf "$copy"
    if mkdir -m 700 "$copy" && cp -p "$own"/*.json "$copy" && sync "$copy"/*.json "$copy"; then
        mv -T "$copy" "$(next_run "$journal")" || :
    fi
    rm -rf "$copy" "$own"/*.json
    rmdir "$own" || :
    ;;
esac 2>/dev/null
if $runs_remain; then fill_reserve always; fi
