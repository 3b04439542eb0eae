# shellcheck shell=sh
# Puts a symbolic link in the place of a file or another link, atomically.
# Arguments: PATH TARGET

workshop "$1"
ln -sT -- "$2" new
publish
