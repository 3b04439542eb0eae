# shellcheck shell=sh
# Says what is at a path, without following a link at its end. A link's target ends in a NUL.
# Arguments: PATH

if [ -L "$1" ]; then
    printf 'link '
    readlink -z -- "$1"
elif [ -d "$1" ]; then
    printf directory
elif [ -f "$1" ]; then
    printf file
elif [ -e "$1" ]; then
    printf other
fi
