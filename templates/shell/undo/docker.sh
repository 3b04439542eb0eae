# shellcheck shell=sh disable=SC2154 # the variables come from the libraries
# Makes Docker's restored settings take effect.
# Arguments: VERB BACKUP BEFORE

case $1 in
observe) look_at docker.service && print_mark ;;
restore)
    stop_docker
    systemctl daemon-reload
    reason=
    if [ "${3#* }" = running ] && has_unit docker.service; then
        start_docker || reason=$(why_it_failed)
    fi
    [ -n "$reason" ] || finish_moves
    look_at docker.service && set_mark "$3"
    [ -z "$reason" ] || fail kept "Docker does not start with its old settings ($reason)"
    [ -z "$left" ] || fail kept "a copy of Docker's data stays in$left, as it has changed since it was made"
    ;;
esac
