# shellcheck shell=sh
# Prints the target that the next boot starts, and then the display manager's unit, if one is enabled.

target=
for folder in /etc /usr/local/lib /lib /usr/lib; do
    link=$folder/systemd/system/default.target
    if [ -L $link ] || [ -e $link ]; then
        # The first boot's target may be gone with its package.
        target=$(realpath -m $link)
        break
    fi
done
echo "${target##*/}"
manager=$(readlink /etc/systemd/system/display-manager.service) || :
# Older display managers are started by a SysV script, and have no such link.
[ -n "$manager" ] || [ ! -f /etc/X11/default-display-manager ] || read -r manager </etc/X11/default-display-manager || :
manager=${manager##*/}
[ "$manager" = null ] || echo "${manager%.service}"
