# shellcheck shell=sh disable=SC2154 # the variables come from the libraries
# The state is the roots of Docker and of containerd, a line each. A restore copies all that is there now
# to the old roots. The settings and the daemon are restored after it, by their own scripts.
# Arguments: VERB BACKUP BEFORE

case $1 in
observe) root_of docker && root_of containerd ;;
restore)
    set -- "$(printf '%s\n' "$3" | sed -n 1p)" "$(printf '%s\n' "$3" | sed -n 2p)"
    now=$(root_of docker)
    if [ "$now" != "$1" ] && is_empty "$now"; then
        fail kept "Docker's data was not moved back, as there is nothing in $now; it is on a disk that is not mounted"
    fi
    finish_moves
    survey_moves "$1" "$2"
    case $how in
    move) copy_stores "$1" "$2" ;;
    adopt) fail kept "$in_destination has Docker's data already, so nothing was moved there" ;;
    esac
    ;;
esac
