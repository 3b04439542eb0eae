# shellcheck shell=sh
# Makes home folders and removes users. Needs lib/fail.sh and lib/paths.sh.

# Waits a little for the programs of the user $1 to end, and fails if they do not. systemd keeps a
# manager running for a while after the last logout, and only that is stopped.
require_idle() {
    uid=$(id -u -- "$1")
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        pids=$(grep -ls "^Uid:\s$uid\s" /proc/[0-9]*/status | cut -d / -f 3 | head -n 5)
        [ -n "$pids" ] || return 0
        case $(loginctl show-user -p Sessions -p Linger "$uid" 2>/dev/null | sort | tr '\n' ' ') in
        'Linger=no Sessions= ') systemctl stop "user@$uid.service" || : ;;
        esac
        sleep 0.5
    done
    names=$(for pid in $pids; do printf '%s (%s), ' "$(cat "/proc/$pid/comm" 2>/dev/null)" "$pid"; done)
    fail target-busy "the user $1 cannot be removed while their programs run: ${names%, }" \
        "let them log out, or end their programs with \`sudo loginctl terminate-user $1\`, then try again"
}

# Removes the user $1, and none of their files.
remove_user() {
    [ "$1" != "${SUDO_USER:-}" ] ||
        fail lock-out "$1 is the user who is logged in, and so is not removed" "log in as another user who can use sudo"
    # A power cut may have left the user in the other files, which userdel then refuses to tidy.
    getent passwd -- "$1" >/dev/null || useradd --system -M -N -- "$1"
    require_idle "$1"
    userdel -- "$1"
    sync /etc
}

# make_home PATH UID:GID: makes a home folder from /etc/skel. It appears whole or not at all.
make_home() {
    workshop "$1"
    mkdir new
    [ ! -d /etc/skel ] || cp -a /etc/skel/. new
    chown -hR "$2" new
    chmod 750 new
    find new -type f -exec sync {} +
    publish
}
