# shellcheck shell=sh disable=SC2154 # the variables come from the other libraries
# Stops and starts Docker. Needs lib/unit.sh, lib/watch.sh and lib/docker-data.sh.

# These list what a stop took down that Docker's start does not bring back.
stopped_units=$notes/docker:units
stopped_containers=$notes/docker:containers

has_unit() {
    [ "$(property LoadState "$1")" = loaded ]
}

# Stops Docker with its socket, which would start it again. With `containerd`, it leaves no container running.
stop_docker() {
    make_notes_folder
    look_at docker.service
    if is_running; then
        for other in $(property RequiredBy,BoundBy,ConsistsOf docker.service | unquoted); do
            if systemctl is-active --quiet -- "$other"; then echo "$other" >>"$stopped_units"; fi
        done
        if [ $# = 1 ] && [ "$(docker info -f '{{.LiveRestoreEnabled}}' 2>/dev/null)" = true ]; then
            docker ps -q | tee -a "$stopped_containers" | xargs -r docker stop
        fi
    fi
    for unit in docker.socket docker.service "$@"; do
        if has_unit "$unit"; then systemctl stop -- "$unit"; fi
    done
}

start_docker() {
    systemctl daemon-reload
    systemctl reset-failed docker.socket docker.service containerd.service 2>/dev/null || :
    look_at containerd.service
    if [ -n "$(outdated "$containerd_toml")" ]; then systemctl restart containerd.service || return; fi
    systemctl start docker.service || return
    [ ! -f "$stopped_containers" ] || xargs -r docker start <"$stopped_containers" || :
    [ ! -f "$stopped_units" ] || xargs -r -d '\n' systemctl start --no-block -- <"$stopped_units" || :
    rm -f "$stopped_containers" "$stopped_units"
}

# Prints the line of Docker's log that best says why it did not start.
why_it_failed() {
    log=$(journalctl --no-pager --quiet --boot --lines=60 --output=cat --unit=docker.service --unit=containerd.service)
    printf '%s\n' "$log" | grep -E '^(unable to configure|failed to |Error |containerd: |Assertion failed|Dependency failed)|level=fatal' |
        tail -n 1 | cut -c 1-400 | grep . || echo 'its log does not say why'
}

# Waits for the containers that outlive a stopped dockerd, since they could write to what is being copied.
await_containers() {
    for _ in $(seq 60); do
        shims=$(pgrep -d , -f '^[^ ]*containerd-shim[^ ]* .*-namespace moby') || return 0
        pgrep -P "$shims" >/dev/null || return 0
        sleep 1
    done
    fail target-busy "a container still runs although Docker has stopped" "stop it with \`docker stop\`, and try again"
}

# copy_stores DOCKER_ROOT CONTAINERD_ROOT: stops Docker, and copies its data to the surveyed roots. After
# a failure, Docker runs on as it did.
copy_stores() {
    check_room
    look_at docker.service
    if is_running; then again=start_docker; else again=:; fi
    trap '{ finish_moves; $again; } >/dev/null 2>&1 || :' EXIT
    stop_docker containerd
    await_containers
    each_move copy_store "$1" "$2"
    [ "$(systemctl is-active docker.service containerd.service | grep -c '^activ')" = 0 ] ||
        fail target-busy "something started Docker while its data was being copied" "stop the timer or the script that does so, and try again"
    trap - EXIT
}
