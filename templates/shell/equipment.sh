# shellcheck shell=sh
# Prints what the wizard needs in order to offer swap, Docker and an SSD. It needs no root, and a
# part that cannot be read is left out.

df -B1 --output=fstype,avail / | sed -n '2s/^/root /p'
sed -n '1d; \|^/dev/zram|d; s/^/swap /p' /proc/swaps
if grep -Eqs '"default-runtime"\s*:\s*"nvidia"' /etc/docker/daemon.json; then echo docker; fi
for disk in /dev/nvme[0-9]n[0-9]; do
    [ -b "$disk" ] || continue
    # The disk's own line comes first. Spaces in a value are escaped, so each line has six fields.
    lsblk -brnpo NAME,SIZE,FSTYPE,UUID,MOUNTPOINT "$disk" | sed "s|^|$disk |"
done
