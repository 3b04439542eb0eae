# shellcheck shell=sh disable=SC2154 # $fan_status comes from lib/fan.sh
# The profile that the fans follow now.
# Arguments: VERB BACKUP BEFORE nvfancontrol|nvpmodel

case $1:$4 in
observe:*) fan_profiles "$4" ;;
save:nvfancontrol) [ ! -f "$fan_status" ] || cp -pT "$fan_status" "$2" ;;
restore:nvfancontrol) reset_fan "$2" ;;
restore:nvpmodel) nvpmodel -d "$3" </dev/null && sync -f /var/lib/nvpmodel ;;
esac
