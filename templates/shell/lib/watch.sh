# shellcheck shell=sh disable=SC2154 # $unit_folders comes from lib/unit.sh
# Tells whether a running unit has the files that are on the disk now. An ITEM is a path, or the word
# `unit` for the unit's own file and its drop-ins. Needs lib/unit.sh.
#
# systemd does not remember what a unit was started with, and a Jetson's clock jumps. So jsetup notes
# the checksums before it changes a file, and when it starts the unit. A note holds for one start of
# the unit, and goes with the next boot. Only an item without a note is judged by its time.

notes=/run/jsetup-services

# look_at UNIT: sets $id, $activity and the other variables that the functions below read.
look_at() {
    id='' activity='' invocation='' started='' started_monotonic=0
    shown=$(TZ=UTC systemctl show -p Id,ActiveState,InvocationID,InactiveExitTimestamp,InactiveExitTimestampMonotonic -- "$1")
    while IFS='=' read -r key value; do
        case $key in
        Id) id=$value ;;
        ActiveState) activity=$value ;;
        InvocationID) invocation=$value ;;
        InactiveExitTimestamp) started=$value ;;
        InactiveExitTimestampMonotonic) started_monotonic=$value ;;
        esac
    done <<END
$shown
END
}

is_running() {
    [ "$activity" = active ] || [ "$activity" = reloading ]
}

# find_files ITEM EXPRESSION...: runs find on the item's files. A file may be missing.
find_files() {
    if [ "$1" != unit ]; then
        top=$1 && shift && set -- "$top" -type f "$@"
    else
        shift && set -- -type f "$@"
        has_file=false
        for name in "$id" "$(template_of "$id")"; do
            for folder in $unit_folders; do
                if ! $has_file && [ -f "$folder/$name" ]; then has_file=true && set -- "$folder/$name" "$@"; fi
                set -- "$folder/$name.d"/*.conf "$@"
            done
        done
    fi
    find -L "$@" 2>/dev/null || :
}

# A large file, such as a model, would take too long to read on every run.
checksum_of() {
    find_files "$1" \( -size +16M -printf '%s %T@ %p\n' -o -exec sha256sum {} + \) | sort -u | sha256sum | cut -c 1-64
}

noted_checksum() {
    [ -f "$notes/$id" ] || return 0
    while read -r of sum name; do
        if [ "$of $name" = "$invocation $1" ]; then echo "$sum" && return; fi
    done <"$notes/$id"
}

# Whether one of the item's files changed between the unit's start and now. The start is counted back
# from now, as the clock may have been set since. Time spent suspended makes that too early, so
# the time that systemd recorded counts if it is later. A file from the future is from an earlier boot.
is_newer_than_start() {
    read -r uptime _ </proc/uptime
    now=$(date +%s.%N)
    recorded=$(date -u -d "$started" +%s 2>/dev/null) || recorded=0
    find_files "$1" -printf '%C@\n' | awk -v now="$now" -v uptime="$uptime" -v recorded="$recorded" -v since_boot="$started_monotonic" '
        BEGIN { start = now - uptime + since_boot / 1e6; if (recorded > start && recorded <= now) start = recorded }
        $1 > start && $1 <= now { found = 1 }
        END { exit !found }'
}

is_outdated() {
    noted=$(noted_checksum "$1")
    if [ -n "$noted" ]; then [ "$noted" != "$(checksum_of "$1")" ]; else is_newer_than_start "$1"; fi
}

# outdated ITEM...: prints the items that have changed since the unit started.
outdated() {
    is_running || return 0
    for item; do
        if is_outdated "$item"; then printf '%s\n' "$item"; fi
    done
}

make_notes_folder() {
    [ -d $notes ] || mkdir -m 700 $notes
}

# note_before_change ITEM...: notes what the unit runs with, where that has not been noted yet.
note_before_change() {
    is_running || return 0
    make_notes_folder
    for item; do
        [ -z "$(noted_checksum "$item")" ] || continue
        if is_newer_than_start "$item"; then sum=unknown; else sum=$(checksum_of "$item"); fi
        printf '%s %s %s\n' "$invocation" "$sum" "$item" >>"$notes/$id"
    done
}

# note_start ITEM...: notes that the unit has just started with the files that are there now.
note_start() {
    look_at "$id"
    make_notes_folder
    for item; do
        printf '%s %s %s\n' "$invocation" "$(checksum_of "$item")" "$item"
    done >"$notes/$id"
}

# A revert has to know whether jsetup has touched the unit's files since a change was recorded. The
# mark tells: each such change draws a new one, as does each boot, and a restore puts the old one back.
print_mark() {
    if [ -s "$notes/$id:mark" ]; then read -r mark <"$notes/$id:mark"; else read -r mark </proc/sys/kernel/random/boot_id; fi
    if is_running; then echo "$mark running"; else echo "$mark stopped"; fi
}

# set_mark [STATE]: takes the mark from a state that print_mark printed, or draws a new one.
set_mark() {
    if [ $# = 0 ]; then read -r mark </proc/sys/kernel/random/uuid; else mark=${1%% *}; fi
    make_notes_folder
    echo "$mark" >"$notes/$id:mark"
}

# Restarts the unit, or starts it. If that fails, it prints the end of the unit's log. systemd calls
# most units started before they have read their files, so this looks again after a moment.
restart_unit() {
    systemctl reset-failed -- "$id" 2>/dev/null || :
    if systemctl restart -- "$id"; then
        look_at "$id" && first=$invocation
        sleep 1
        look_at "$id"
        if is_running && [ "$invocation" = "$first" ]; then return; fi
    fi
    journalctl --no-pager --quiet --lines=10 --output=cat --unit="$id"
    return 1
}
