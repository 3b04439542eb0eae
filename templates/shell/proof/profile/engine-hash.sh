# shellcheck shell=sh
# Prints the sha256 of an engine that is on the board.
# Arguments: FOLDER FILE

cd -- "$1" || exit
if [ ! -f "$2" ] || [ ! -r "$2" ]; then
    fail invalid-input "--engine names $2, which is no readable file on this machine or on the board" \
        "give its path here, or on the board, where a relative path starts at $1"
fi
sha256sum <"$2" | cut -c 1-64
