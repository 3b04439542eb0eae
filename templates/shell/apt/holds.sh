# shellcheck shell=sh
# Prints the names of the held packages. `apt-mark showhold` would read all of apt's indexes first.

# shellcheck disable=SC2016 # dpkg's own ${}
selections=$(dpkg-query -W -f '${db:Status-Want} ${Package}\n' '*')
printf '%s\n' "$selections" | sed -n 's/^hold //p'
