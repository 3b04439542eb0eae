# shellcheck shell=sh disable=SC2154 # $state and $drop_in come from service-lib.sh
# Restarts a service under a profiler, prints its output, and ends with the profiler's exit status.
# The run's guard puts the service back.
# Arguments: SCRATCH UNIT EXEC_START WRAPPER AS_ROOT (true: the unit is to run as root in the place of its own user)

scratch=$1
shared=$scratch/shared
is_stopping=false
trap 'is_stopping=true' INT

take_service_lock
# The guard of an earlier run may have been killed, or may still be waiting for the lock.
put_back
unit=$2

# The service may run as another user, who can write these files but cannot replace them.
(umask 0 && cd "$shared" && : >started && : >status && : >log && mkdir tmp)
(umask 022 && printf '%s' "$4" >"$shared/wrapper.sh")
(umask 022 && mkdir -p "$state/shared")

# Starting a unit also starts and stops others.
: >"$state/pulled-in"
: >"$state/pushed-out"
if is_running "$unit"; then
    : >"$state/was-running"
else
    for other in $(property Requires,Wants,BindsTo "$unit" | unquoted); do
        case $other in *.service) is_running "$other" || echo "$other" >>"$state/pulled-in" ;; esac
    done
    for other in $(property Conflicts,ConflictedBy "$unit" | unquoted); do
        if is_running "$other"; then echo "$other" >>"$state/pushed-out"; fi
    done
fi
user=$(property User "$unit")
if $5 && [ -n "$user" ] && gid=$(id -g -- "$user" 2>/dev/null); then
    echo "$gid" >"$shared/group"
    echo "$(date +%s) $user" >"$state/as-root"
fi
echo "$unit" >"$state/unit"

mkdir -p "/run/systemd/system/$unit.d"
(
    # The command may hold a secret.
    umask 077
    {
        printf '[Service]\nExecStart=\nExecStart=%s\n' "$3"
        echo "BindPaths=$shared:$state/shared"
        # The program is no longer the main process, and may be slower than its limits allow.
        printf '%s\n' NotifyAccess=all WatchdogSec=0 TimeoutStartSec=infinity Restart=no
        case $(property Type "$unit") in forking | oneshot) printf '%s\n' Type=simple PIDFile= ;; esac
    } >"/run/systemd/system/$unit.d/$drop_in"
)
systemctl daemon-reload
if ! property ExecStart "$unit" | grep -qF "$state/shared/wrapper.sh"; then
    echo "jsetup: a drop-in of $unit overrides the one that starts the profiler"
    exit 1
fi
systemctl reset-failed -- "$unit" 2>/dev/null || :
systemctl restart --no-block -- "$unit"

until [ -s "$shared/started" ]; do
    if $is_stopping; then exit 130; fi
    if [ -z "$(property Job "$unit")" ] && ! is_running "$unit" && [ ! -s "$shared/started" ]; then
        echo "jsetup: $unit did not start"
        systemctl status --no-pager --lines=20 -- "$unit" || :
        exit 1
    fi
    sleep 0.1 || :
done
rm -f "$scratch/starting"
main=$(property MainPID "$unit") || main=0

exec 3<"$shared/log"
while [ ! -s "$shared/status" ] && [ -d "/proc/$main" ]; do
    if $is_stopping; then
        is_stopping=false
        kill -INT "-$main" || :
    fi
    cat <&3 || :
    sleep 0.3 || :
done
# tee may still be passing on the last lines.
sleep 0.1 || :
cat <&3
read -r status <"$shared/status" || status=1
case $status in *[!0-9]*) exit 1 ;; *) exit "$status" ;; esac
