# shellcheck shell=sh
# Lets a run of NVIDIA's installer for Docker end, as it may be inside dpkg, and stops its retries.
# Arguments: UNIT

systemctl daemon-reload
while :; do
    case $(systemctl show -p SubState --value -- "$1") in
    running | start* | stop*) sleep 2 ;;
    auto-restart*) systemctl stop -- "$1" ;;
    *) exit 0 ;;
    esac
done
