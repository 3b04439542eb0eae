# shellcheck shell=sh disable=SC3013 # dash, bash and BusyBox all have -nt
# Fails unless a file can be read. Prints `old` if it has not changed since the scratch folder was made.
# Arguments: SCRATCH FILE NEXT_STEP

if [ -d "$2" ]; then
    fail command-failed "--download names $2, which is a folder" "name each file, or have the program pack them"
fi
if [ ! -f "$2" ] || [ ! -r "$2" ]; then
    fail command-failed "the run left no readable file $2 for --download" "$3"
fi
if [ "$1/janitor.sh" -nt "$2" ]; then echo old; fi
