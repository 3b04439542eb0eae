# shellcheck shell=sh
# Arguments: VERB UNIT

control_unit "$1" "$2"
