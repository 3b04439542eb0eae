# shellcheck shell=sh
# Looks at a folder that is to be removed, and fails if it is in use. Prints a line each for its number
# of files, their bytes, whether it shares the journal's disk, and the packages that own it.
# Arguments: PATH

refuse_busy "$1"
find "$1" ! -type d -printf '%s\n' | awk '{ bytes += $1 } END { printf "%d\n%.0f\n", NR, bytes }'
journal=/var/lib/jsetup
[ -d $journal ] || journal=/var/lib
if [ "$(stat -c %d -- "$1")" = "$(stat -Lc %d $journal)" ]; then echo shared; else echo apart; fi
# With a merged /usr, dpkg may know the folder by its old name.
case $1 in /usr/lib/* | /usr/bin/* | /usr/sbin/*) set -- "$1" "${1#/usr}" ;; esac
dpkg-query -S -- "$@" 2>/dev/null | sed -n '/^diversion /d; s|: /.*||p' | head -n 1
