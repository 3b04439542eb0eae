# shellcheck shell=sh disable=SC2086,SC2046,SC2154,SC2034 # lists are split on purpose; lib/dpkg.sh shares variables
# Finishes the dpkg work that a run of ours left, and nobody else's.
# Arguments: CHECK, the sha256 of the survey that was planned from, apt's configuration file, and
# then lists of packages: all that may be touched, those that apt must keep out, those to remove,
# to configure, to install again, and those that a revert is about to deal with.

check=$1 surveyed=$2 apt_config=$3 packages=$4 excluded=$5 remove=$6 configure=$7 reinstall=$8 reverted=$9

echo "jsetup: finishing the dpkg work that an earlier run left"
wait_for_dpkg
if ! dpkg_is_unfinished; then
    rm -rf $dpkg_record /var/lib/jsetup/owed
    exit 0
fi
[ "$(survey_dpkg | sha256sum)" = "$surveyed  -" ] ||
    fail apt-locked "the target's packages have changed since the plan was made" "run the command again to see a new plan"

# unfinished ours|theirs STATES EXCEPT: prints the unfinished packages of that owner and state.
unfinished() {
    unfinished_packages | awk -v ours=" $packages " -v owner="$1" -v states="$2" -v except=" ${3:-} " '
        { name = $4; sub(/:.*/, "", name) }
        (index(ours, " " name " ") || index(ours, " " name "=") ? "ours" : "theirs") == owner &&
            $3 ~ states && !index(except, " " name " ") { print $4 }'
}

purpose=$(sed -n 's/^purpose //p' $dpkg_record 2>/dev/null) || :
start_dpkg_record "$packages"
begin_removal
tidy() {
    # A package that fails here may fail each time, so from now on it holds up only what needs apt.
    [ "$1" = 0 ] || [ ! -f $dpkg_record ] || echo failed >>$dpkg_record
    end_removal
}
trap 'tidy $?' EXIT

# This only moves what dpkg had noted in /var/lib/dpkg/updates into its database.
dpkg --set-selections </dev/null
if [ -n "$remove" ]; then
    gather_evidence /nonexistent $remove
    if [ "$purpose" = absent ]; then classify_own_folders; else classify_for 'prerm postrm' $remove; fi
    needed=$(needed_for_logins $remove) mounted=$(endangering_disks $remove)
    [ -z "$needed" ] || fail dpkg-failed "$(list $needed) cannot be removed, as logins need it" \
        "change the account's shell, or the setting of PAM, NSS or sshd that names it, and run the same command again"
    [ -z "$mounted" ] || fail dpkg-failed "$(list $mounted) cannot be removed, as its scripts could empty the disk at $(mounted_disks)" \
        "unmount that disk, and run the same command again"
    users_work >"$lists/work"
    hold_or_fail
    run_dpkg "$check" "$packages" --remove $remove || :
    put_back
    return_unowned
fi
tell_outcome
run_dpkg "$check" "$packages" --configure $configure || :
run_dpkg "$check" "$packages" --triggers-only $(unfinished ours triggers-pending) || :

# Only apt can unpack a package again, or bring what an unpacked one still needs.
if [ -n "$reinstall$(unfinished ours '^unpacked$')" ] && [ -z "$(unfinished theirs .)" ]; then
    [ -e "$apt_config" ] || apt_config=/dev/null
    copy_edits $(printf '%s\n' $reinstall | sed 's/=.*//')
    transaction "$check" "$packages" -q -c $apt_config --no-remove --no-install-recommends --allow-downgrades \
        --fix-broken --reinstall install $reinstall $excluded || :
fi

sync_scripts_work
left=$(unfinished ours . "$reverted" | paste -sd , | sed 's/,/, /g')
[ -z "$left" ] || fail dpkg-failed "dpkg cannot finish $left" \
    "mend what it reports and run the same command again, or undo the run that began this with \`jsetup revert --run ID\`; \`jsetup history\` lists the runs"
rm -f $dpkg_record
