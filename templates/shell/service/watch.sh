# shellcheck shell=sh
# `before` comes before a change to the unit's files, and `start` starts the unit.
# Arguments: before|start|restart UNIT ITEM...

verb=$1
[ "$verb" != start ] || control_unit start "$2"
look_at "$2"
shift 2
case $verb in
before)
    note_before_change "$@"
    set_mark
    ;;
start) note_start "$@" ;;
restart)
    set_mark
    # systemd tells a changed unit by its time, and can miss one.
    systemctl daemon-reload
    restart_unit
    note_start "$@"
    ;;
esac
