# shellcheck shell=sh
# The main process of a profiled service. service-run.sh puts the function `profiler` before this.
# Arguments: the service's own command

shared=${0%/*}
trap : INT
echo started >"$shared/started"
{
    trap : INT
    (export TMPDIR="$shared/tmp" && profiler "$@") 2>&1
    echo $? >"$shared/status"
} | tee -i -a "$shared/log"
# If the service ended here, systemd would stop the units that are bound to it.
exec sleep infinity
