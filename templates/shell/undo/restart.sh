# shellcheck shell=sh disable=SC2154 # $id comes from lib/watch.sh
# Makes a unit's restored files take effect. The unit is restarted only for the ITEMs.
# Arguments: VERB BACKUP BEFORE UNIT ITEM...

verb=$1 before=$3 unit=$4
shift 4
case $verb in
observe) look_at "$unit" && print_mark ;;
restore)
    systemctl daemon-reload
    look_at "$unit"
    is_due=false
    if [ $# != 0 ] && [ "$(property LoadState "$id")" = loaded ]; then
        # The files that are being taken back may have kept it from running.
        if [ "${before#* }" = running ] && ! is_running; then is_due=true; fi
        [ -z "$(outdated "$@")" ] || is_due=true
    fi
    has_failed=false
    if $is_due; then
        if restart_unit; then note_start "$@"; else has_failed=true; fi
    fi
    set_mark "$before"
    ! $has_failed || fail kept "$id does not start with its old files: see \`journalctl -u $id\`"
    ;;
esac
