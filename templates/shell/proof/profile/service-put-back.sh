# shellcheck shell=sh
# Puts the profiled service back as it was.

take_service_lock
put_back
