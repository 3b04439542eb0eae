# shellcheck shell=sh disable=SC2086,SC2154 # $no_sources is a list, from packages/no-sources.sh
# Arguments: hold|unhold PACKAGE...

wait_for_dpkg
apt-mark $no_sources "$@"
