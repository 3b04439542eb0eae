# shellcheck shell=sh
# Lists a file that is about to get a secret. No plan shows the content of a listed file, even in a
# run that does not know the secret. locate.sh reads the list.
# Arguments: PATH (without links)

list=/var/lib/jsetup/secret-files
if ! grep -qsxF -- "$1" $list; then
    printf '%s\n' "$1" >>$list
    sync $list ${list%/*}
fi
