# shellcheck shell=sh disable=SC2154 # $view comes from lib/apt-view.sh
# Prints the refresh, a separator, and a line `NAME | VERSION | SOURCE` for each version on offer.
# Arguments, after the view's: the packages

refresh
apt-cache -c "$view/apt.conf" madison "$@"
