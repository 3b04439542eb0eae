# shellcheck shell=sh
# Moves the profiler's files out of the shared folder. Links stay behind, since they could lead anywhere.
# Arguments: SCRATCH

find "$1/shared" -maxdepth 1 -type f -name 'profile.*' -exec mv -t "$1" {} +
