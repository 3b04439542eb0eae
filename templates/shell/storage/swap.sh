# shellcheck shell=sh
# Arguments: `show|remove|on|off PATH`, `make PATH BYTES MOUNT_POINT`, `zram-on UNIT` or `zram-off`

case $1 in
show) swap_file_state "$2" ;;
make)
    [ "$(stat -c %m -- "${2%/*}/")" = "$4" ] ||
        fail not-mounted "$2 is no longer on the file system of $4" "mount that, then try again"
    remove_swap_file "$2"
    make_swap_file "$2" "$3"
    ;;
remove) remove_swap_file "$2" ;;
on) swap_on "$2" ;;
off) swap_off "$2" ;;
zram-on) zram_on "$2" ;;
zram-off) zram_off ;;
esac
