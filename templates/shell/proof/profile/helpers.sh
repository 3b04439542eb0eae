# shellcheck shell=sh disable=SC2154 # $scratch comes from run.sh, and $identity from lib/process.sh
# The processes that run.sh starts beside its command.

# start_guard SCRIPT: has SCRIPT run once this shell has ended, even if it is killed. The guard is
# out of the supervisor's reach, waits for the lock on descriptor 7, and holds guard.lock to its end.
start_guard() {
    rm -f "$scratch"/guard.*
    printf '%s' "$1" >"$scratch/guard.sh"
    exec 7>"$scratch/guard.job" 8>"$scratch/guard.lock"
    flock 7
    flock 8
    # The script is opened at once, since the scratch folder goes soon after the session does.
    cat >"$scratch/guard.start" <<'GUARD'
exec 6<"$scratch/guard.job" 5<"$scratch/guard.sh" >"$scratch/guard.log" 2>&1
flock 6 && sh -c "$(cat <&5)" 8>&- && : >"$scratch/guard.ok"
GUARD
    detach "jsetup-guard-$$-${scratch##*.}" \
        env scratch="$scratch" began="$(date +%s)" sh "$scratch/guard.start" 7>&-
    exec 8>&-
    for pause in 0.01 0.02 0.04 0.1 0.2 0.5 1 2 4 8; do
        if [ -e "$scratch/guard.log" ]; then return; fi
        sleep $pause
    done
    echo "jsetup: cannot start the process that cleans up after the run" >&2
    return 1
}

# A service takes a while to start, and removes this file when it has.
wait_for_start() {
    while [ -e "$scratch/starting" ]; do sleep 0.1; done
}

# sample MILLISECONDS: prints the uptime, and then each line of tegrastats after the uptime and the
# GPU's clock in Hz. tegrastats tells that clock only to root, and stamps whole seconds at best.
sample() {
    wait_for_start
    read -r now _ </proc/uptime
    echo "$now"
    clock=$(gpu_folder /sys)/cur_freq
    tegrastats --interval "$1" </dev/null | while IFS= read -r line; do
        read -r now _ </proc/uptime
        read -r hertz <"$clock" || hertz=-
        printf '%s %s %s\n' "$now" "$hertz" "$line"
    done
}

# count_down SECONDS STOPS: marks the end of the time to profile. If STOPS is true, it then stops the
# profiler as Ctrl-C does, and a program that ignores this is ended, so that the profiler can finish.
count_down() {
    wait_for_start
    sleep "$1"
    : >"$scratch/elapsed"
    $2 || return 0
    kill -INT 0
    for signal in TERM KILL; do
        sleep 10
        for child in $(children $$); do
            grep -qszxF "TMPDIR=$scratch/tmp" "/proc/$child/environ" || continue
            descendants "$child" | xargs -r kill -s $signal || :
        done
    done
}
