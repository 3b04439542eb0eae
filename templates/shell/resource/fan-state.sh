# shellcheck shell=sh
# Prints the fan's controller, the profiles that it follows, and whether it runs, each on a line.

if [ -f /etc/nvfancontrol.conf ]; then
    echo nvfancontrol
    fan_profiles nvfancontrol
    systemctl is-active nvfancontrol.service || :
else
    echo nvpmodel
    fan_profiles nvpmodel
fi
