# shellcheck shell=sh
# Whether zram is in use as swap now.
# Arguments: VERB BACKUP BEFORE UNIT

case $1:$3 in
observe:*) if [ -n "$(zram_in_use)" ]; then echo on; else echo off; fi ;;
restore:on) [ -n "$(zram_in_use)" ] || zram_on "$4" ;;
restore:off) zram_off ;;
esac
