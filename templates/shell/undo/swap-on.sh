# shellcheck shell=sh
# Whether a swap file is in use now.
# Arguments: VERB BACKUP BEFORE PATH

case $1:$3 in
observe:*) if [ -n "$(swap_line "$4")" ]; then echo on; else echo off; fi ;;
restore:on) reload_fstab && swap_on "$4" ;;
restore:off)
    swap_off "$4"
    reload_fstab
    ;;
esac
