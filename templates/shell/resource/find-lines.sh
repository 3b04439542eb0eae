# shellcheck shell=sh
# Prints a small file as lib/content.sh does. Of a large one it prints `L`, its first 4096 bytes, its
# last byte, and a line with its number of lines. Then, for each line that PATTERN matches, come a
# line with its number and the line itself.
# Arguments: PATH LIMIT PATTERN MOST_LINES

if [ ! -f "$1" ] || [ "$(stat -Lc %s -- "$1")" -le "$2" ]; then
    content "$1" "$2"
    exit
fi
printf L
head -c 4096 -- "$1"
tail -c 1 -- "$1"
sed -n '$=' -- "$1"
# The pattern may hold a secret, so grep gets it on a descriptor.
numbers=$(printf '%s\n' "$3" | { sed '1s/^\xef\xbb\xbf//; s/\r$//' -- "$1" |
    { grep -anP -m "$4" -f /dev/fd/4 || [ $? = 1 ] || echo failed; }; } 4<&0 | cut -d : -f 1)
case $numbers in *failed) exit 1 ;; '') exit 0 ;; esac
# shellcheck disable=SC2086 # a list of numbers
printf '%s{=;p}\n' $numbers | sed -n -f - -- "$1"
