# shellcheck shell=sh
# A folder that jsetup made to mount on. Its mode and owner are no part of the state, since those
# of the mounted file system show in their place.
# Arguments: VERB BACKUP BEFORE PATH

case $1:$3 in
observe:*) if [ -d "$4" ]; then echo present; else echo absent; fi ;;
restore:absent)
    [ ! -d "$4" ] || rmdir -- "$4" 2>/dev/null ||
        fail kept "$4 stays, as it holds files that were written while nothing was mounted there"
    sync -- "${4%/*}/"
    ;;
restore:present) mkdir -p -- "$4" ;;
esac
