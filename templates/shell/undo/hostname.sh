# shellcheck shell=sh
# The running kernel's host name.
# Arguments: VERB BACKUP BEFORE

case $1 in
observe) uname -n ;;
restore) hostname -- "$3" ;;
esac
