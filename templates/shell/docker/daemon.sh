# shellcheck shell=sh disable=SC2154 # the variables come from the libraries
# `before` keeps a copy of Docker's settings, which are the FILEs. `restart` makes the new ones take effect.
# If Docker does not start with them, it puts the copies back.
# Arguments: before|restart FILE...

verb=$1 copies=$notes/docker:before
shift

# Whether the file $1 differs from its copy, whose name is then $copy.
is_changed() {
    copy=$copies/$(printf %s "$1" | tr / _)
    if [ -e "$copy" ]; then ! cmp -s "$copy" "$1"; else [ -e "$1" ]; fi
}

if [ "$verb" = before ]; then
    finish_moves
    make_notes_folder
    rm -rf "$copies" && mkdir "$copies"
    for file; do
        if is_changed "$file"; then cp -aLT "$file" "$copy"; fi
    done
    look_at containerd.service && note_before_change "$containerd_toml"
    look_at docker.service && note_before_change "$@"
    ! is_running || : >"$copies/was-running"
    set_mark
    exit
fi

stop_docker
# systemctl only says that the start failed, for which `explain` would guess at a cause.
if start_docker 2>/dev/null; then
    look_at docker.service && note_start "$@"
    finish_moves
    [ -z "$left" ] || fail kept "Docker is set up, but its old data stays in$left, as that has changed since it was copied"
    exit 0
fi

reason=$(why_it_failed) outcome=''
if [ -f "$move_record-containerd" ]; then stop_docker containerd; else stop_docker; fi
for file; do
    is_changed "$file" || continue
    outcome='; its settings are as they were' real=$(readlink -m "$file")
    if [ -e "$copy" ]; then
        workshop "$real" && cp -aT "$copy" new && publish
        cd / && sweep
    else
        rm "$real" && sync "${real%/*}"
    fi
done
# The failed start has written to this run's copy of the data, which is no loss.
for store in docker containerd; do
    [ ! -f "$move_record-$store" ] || : >"$(sed -n '2s/^[^ ]* //p' "$move_record-$store")/$unfinished"
done
finish_moves
systemctl daemon-reload
if [ -e "$copies/was-running" ] && start_docker; then
    look_at docker.service && note_start "$@"
    outcome="$outcome, and it runs again"
fi
fail command-failed "Docker did not start ($reason)$outcome" \
    "a setting must not be both in $daemon_json and among the flags that \`systemctl cat docker\` shows; for other causes, give \`journalctl -u docker\` to \`jsetup explain\`"
