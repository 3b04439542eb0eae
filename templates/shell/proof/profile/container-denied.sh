# shellcheck shell=sh
# Succeeds if docker is there, and this user may not use its daemon.

LC_ALL=C PATH=$PATH:/snap/bin docker version 2>&1 | grep -qi 'permission denied'
