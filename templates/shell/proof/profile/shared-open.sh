# shellcheck shell=sh
# Makes the folder that a container or a service writes its report in, as whichever user it runs as.
# Nobody else can reach it, because the scratch folder is private.
# Arguments: SCRATCH

rm -rf "$1/shared"
mkdir -m 1777 "$1/shared"
