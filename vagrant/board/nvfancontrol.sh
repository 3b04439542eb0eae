#!/bin/sh
# A stand-in for NVIDIA's nvfancontrol, which drives no fan. As NVIDIA's guide says, the status file
# overrides the configuration's defaults, and -q prints lines such as FAN1:FAN_PROFILE:cool.
# The status file's own format is a guess.
set -eu
status=/var/lib/nvfancontrol/status

case ${1:-} in -q | --query) exec cat $status ;; esac

if [ ! -s $status ]; then
    mkdir -p ${status%/*}
    tr -d '\r' </etc/nvfancontrol.conf | awk '
        $1 == "<FAN" { fan = $2 + 0 }
        $1 == "FAN_PROFILE" { known[fan, $2] = 1 }
        $1 == "FAN_DEFAULT_PROFILE" && !known[fan, $2] { exit 1 }
        sub(/^FAN_DEFAULT_/, "FAN_", $1) { print "FAN" fan ":" $1 ":" $2 }' >$status.new
    mv $status.new $status
fi
exec sleep infinity
