#!/bin/sh
# A stand-in for Docker 28's need of the iptables table `raw`, in front of the real docker. The message is
# that of moby/moby#49557, and the switch that of moby/moby#49621.

case " $* " in
*" --network host "* | *" --network none "*) ;;
" run "*)
    if ! grep -q /iptable_raw.ko "/lib/modules/$(uname -r)/modules.dep" &&
        ! grep -qzx DOCKER_INSECURE_NO_IPTABLES_RAW=1 "/proc/$(pidof dockerd)/environ"; then
        echo "docker: Error response from daemon: failed to set up container networking:" \
            "Unable to enable DIRECT ACCESS FILTERING - DROP rule:" \
            "can't initialize iptables table \`raw': Table does not exist" >&2
        exit 125
    fi
    ;;
esac
exec /usr/bin/docker "$@"
