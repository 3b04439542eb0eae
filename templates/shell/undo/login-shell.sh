# shellcheck shell=sh
# Arguments: VERB BACKUP BEFORE USER

account=$(getent passwd -- "$4") || [ $? = 2 ]
case $1 in
observe) printf '%s\n' "${account:+shell ${account##*:}}" ;;
restore)
    shell=${3#shell}
    [ -z "$account" ] || usermod -s "${shell# }" -- "$4"
    ;;
esac
