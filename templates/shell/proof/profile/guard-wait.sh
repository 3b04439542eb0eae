# shellcheck shell=sh
# Waits for the guard that run.sh started. If its clean-up failed, this prints why and fails too.
# Arguments: SCRATCH

[ -e "$1/guard.log" ] || exit 0
flock "$1/guard.lock" true
[ -e "$1/guard.ok" ] && exit
cat "$1/guard.log" >&2
# `fail` begins its explanation with this character.
if grep -q "$(printf '\036')" "$1/guard.log"; then exit 97; fi
exit 1
