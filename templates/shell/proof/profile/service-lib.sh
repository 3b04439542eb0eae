# shellcheck shell=sh
# Functions for a service that is profiled. All that jsetup changes is under /run, so a boot undoes it.

PATH=/usr/sbin:/usr/bin:/sbin:/bin
state=/run/jsetup-service
drop_in=zzzz-jsetup-profile.conf

take_service_lock() {
    exec 9>"$state.lock"
    flock 9
}

# Prints the ExecStart settings of the unit $1 as they are written. `systemctl show` loses the quotes.
start_lines() {
    systemctl cat -- "$1" | awk -v ours="/$drop_in" '
        { sub(/\r$/, "") }
        /^# \// { is_ours = index($0, ours) }
        is_ours || /^[ \t]*[#;]/ { next }
        { line = line $0 }
        sub(/\\$/, " ", line) { next }
        line ~ /^[ \t]*\[/ { section = line }
        section ~ /\[Service\]/ && sub(/^[ \t]*ExecStart[ \t]*=[ \t]*/, "", line) {
            if (line == "") count = 0; else starts[++count] = line
        }
        { line = "" }
        END { for (i = 1; i <= count; i++) print starts[i] }'
}

is_running() {
    case $(property ActiveState "$1") in active | activating | reloading) ;; *) return 1 ;; esac
}

# Prints the processes of the profiler and its program, which have the run's TMPDIR.
profiled_processes() {
    grep -lszxF "TMPDIR=$state/shared/tmp" /proc/[0-9]*/environ | cut -d / -f 3
}

# Gives the user of the unit $1 the files that it made while it ran as root, in the places where a
# service usually writes.
hand_back_to_service() (
    { read -r since user <"$state/as-root"; } 2>/dev/null || exit 0
    unit=$1
    set -f
    IFS='
'
    # shellcheck disable=SC2046 # Each line is one folder.
    set -- $(
        getent passwd -- "$user" | cut -d : -f 6
        property WorkingDirectory "$unit" | sed 's/^[!-]//'
        property ReadWritePaths "$unit" | tr ' ' '\n' | sed 's/^[-+]*//'
        find /opt /srv /run /var/lib /var/log /var/cache -maxdepth 1 -type d -user "$user" 2>/dev/null || :
    )
    hand_back "$user" "$since" "$@" /tmp /var/tmp /dev/shm
)

# Puts back the unit that $state names, if any. It can be repeated, and needs the lock.
put_back() {
    { read -r unit <"$state/unit"; } 2>/dev/null || return 0
    # The unit's own KillMode may leave them running.
    profiled_processes | xargs -r kill -TERM 2>/dev/null || :
    for pause in 0.1 0.2 0.5 1 1 2 2 3; do
        [ -n "$(profiled_processes)" ] || break
        sleep $pause
    done
    profiled_processes | xargs -r kill -KILL 2>/dev/null || :
    hand_back_to_service "$unit" || :

    rm -f "/run/systemd/system/$unit.d/$drop_in"
    rmdir "/run/systemd/system/$unit.d" 2>/dev/null || :
    is_back=true
    systemctl daemon-reload || is_back=false
    if [ -e "$state/was-running" ]; then
        # These restarts must not count against the unit's limit.
        systemctl reset-failed -- "$unit" 2>/dev/null || :
        systemctl restart -- "$unit" && is_running "$unit" || is_back=false
    else
        systemctl stop -- "$unit" || is_back=false
        systemctl reset-failed -- "$unit" 2>/dev/null || :
        xargs -r -d '\n' systemctl stop -- <"$state/pulled-in" || :
        xargs -r -d '\n' systemctl start -- <"$state/pushed-out" || is_back=false
    fi
    rm -rf --one-file-system "$state"
    $is_back || fail command-failed "$unit has its own settings again, but is not back in the state that it was in" \
        "see \`systemctl status $unit\` on the board"
}
