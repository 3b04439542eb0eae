# shellcheck shell=sh
# The main process of a profiled service. service-run.sh puts the function `profiler` before this.
# Arguments: the service's own command

shared=${0%/*}
# Root takes the group of the service's own user, which marks the files that it makes.
if { read -r jsetup_gid <"$shared/group"; } 2>/dev/null && [ "$(id -g)" != "$jsetup_gid" ] &&
    /usr/sbin/chroot --userspec="0:$jsetup_gid" --skip-chdir / /bin/true 2>/dev/null; then
    exec /usr/sbin/chroot --userspec="0:$jsetup_gid" --skip-chdir / /bin/sh "$0" "$@"
fi
trap : INT
echo started >"$shared/started"
{
    trap : INT
    (export TMPDIR="$shared/tmp" && profiler "$@") 2>&1
    echo $? >"$shared/status"
} | tee -i -a "$shared/log"
# If the service ended here, systemd would stop the units that are bound to it.
exec sleep infinity
