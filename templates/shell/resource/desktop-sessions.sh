# shellcheck shell=sh
# Prints `running` if the display manager runs, and then each user who is logged in to a desktop.

[ -d /run/systemd/system ] || exit 0
systemctl is-active --quiet display-manager.service || exit 0
echo running
sessions=$(loginctl list-sessions --no-legend)
for id in $(printf '%s\n' "$sessions" | awk '{ print $1 }'); do
    # A session that has ended meanwhile shows nothing.
    loginctl show-session -p Name -p Type -p Class -- "$id" 2>/dev/null | awk -F = '{ value[$1] = $2 }
        END { if (value["Class"] ~ /^user/ && value["Type"] ~ /^(x11|wayland|mir)$/) print value["Name"] }'
done
