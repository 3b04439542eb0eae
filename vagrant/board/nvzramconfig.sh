#!/bin/sh
# A stand-in from jsetup's practice lab, after users' copies of L4T's script: one zram device for
# each core, half of the memory in all. Guides tell people to edit the line that sets `mem`.
NRDEVICES=$(nproc)
modprobe zram "num_devices=$NRDEVICES"
totalmem=$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)
# shellcheck disable=SC2017 # L4T rounds in this order
mem=$((totalmem / 2 / NRDEVICES * 1024))
for number in $(seq 0 $((NRDEVICES - 1))); do
    echo "$mem" >"/sys/block/zram$number/disksize"
    mkswap "/dev/zram$number"
    swapon -p 5 "/dev/zram$number"
done
