# shellcheck shell=sh
# The fan's controller is nvfancontrol from JetPack 5 on, and nvpmodel before that.

fan_status=/var/lib/nvfancontrol/status

# Prints the profiles that the fans follow under the controller $1, with each name once.
fan_profiles() {
    if [ "$1" = nvpmodel ]; then
        nvpmodel -q 2>/dev/null </dev/null | sed -n 's/^NV Fan Mode: *//p'
        return
    fi
    names=
    # Without a status file, the daemon takes its profiles from the configuration.
    [ ! -e $fan_status ] || names=$(nvfancontrol -q 2>/dev/null </dev/null | sed -n 's/^FAN[0-9]*:FAN_PROFILE: *//p')
    [ -n "$names" ] || [ ! -f /etc/nvfancontrol.conf ] ||
        names=$(tr -d '\r' </etc/nvfancontrol.conf | awk '$1 == "FAN_DEFAULT_PROFILE" { print $2 }')
    printf '%s\n' "$names" | sort -u | paste -sd ' '
}

# Replaces nvfancontrol's status by the file $1, or removes it if there is no such file. That status
# overrides the configuration, and the daemon must not run meanwhile. A stopped daemon stays stopped.
reset_fan() (
    if systemctl is-active --quiet nvfancontrol.service; then
        # A board must not be left without its fan, whatever fails.
        trap 'systemctl start nvfancontrol.service || exit' EXIT
        systemctl stop nvfancontrol.service
    fi
    if [ -f "$1" ]; then cp -pT "$1" $fan_status; else rm -f $fan_status; fi
    [ ! -d ${fan_status%/*} ] || sync -f ${fan_status%/*}
)
