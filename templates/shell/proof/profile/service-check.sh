# shellcheck shell=sh
# Fails unless a service can be profiled. Prints its full name, `running` or `stopped`, its folder
# and its ExecStart, each on a line.
# Arguments: UNIT

[ -d /run/systemd/system ] ||
    fail invalid-input "--service needs systemd, which this target does not run" "put the service's command after \`--\`"
unit=$(real_unit "$1")
case $unit:$(property LoadState "$unit") in
*.service:loaded) ;;
*:not-found) fail unknown-service "the board has no service $1" "\`systemctl list-unit-files --type=service\` lists them; a user's own services are not supported" ;;
*) fail invalid-input "$unit is no service that can be started" "see \`systemctl status $unit\` on the board" ;;
esac
[ "$(property NeedDaemonReload "$unit")" = no ] ||
    fail invalid-input "the files of $unit have changed since systemd read them, so it could not be put back as it is" \
        "run \`sudo systemctl daemon-reload\` on the board"
[ -z "$(property RootDirectory,RootImage "$unit" | tr -d '\n')" ] ||
    fail invalid-input "$unit has a root folder of its own, which lacks the profiler" "put its command after \`--\`"
echo "$unit"
if is_running "$unit"; then echo running; else echo stopped; fi
printf '%s\n' "$(property WorkingDirectory "$unit")"
start_lines "$unit"
