# shellcheck shell=sh
# Has the fans follow a profile now. nvfancontrol reads it from its configuration.
# Arguments: nvfancontrol|nvpmodel PROFILE

if [ "$1" = nvpmodel ]; then
    nvpmodel -d "$2" </dev/null
    sync -f /var/lib/nvpmodel
else
    reset_fan ''
fi
