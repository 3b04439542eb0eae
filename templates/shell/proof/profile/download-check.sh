# shellcheck shell=sh disable=SC3013 # dash, bash and BusyBox all have -nt
# Fails unless a file can be read. Prints `old` if it has not changed since the scratch folder was made.
# Arguments: SCRATCH FILE NEXT_STEP

if [ -d "$2" ]; then
    fail command-failed "--download names $2, which is a folder" "name each file, or have the program pack them"
fi
if [ ! -f "$2" ] || [ ! -r "$2" ]; then
    fail command-failed "the run left no readable file $2 for --download" "$3"
fi
# Root reads for a service or a container, whose user could link the name to any of root's files.
if [ -L "$2" ] && [ "$(id -u)" = 0 ]; then
    case $(stat -c %u -- "$2") in
    0 | "$(stat -L -c %u -- "$2")") ;;
    *) fail command-failed "--download names $2, which is a link to another user's file" "name the file itself" ;;
    esac
fi
if [ "$1/janitor.sh" -nt "$2" ]; then echo old; fi
