# shellcheck shell=sh disable=SC2016,SC2086 # dpkg's own ${}; lists of packages are split on purpose
# Runs apt and dpkg so that they wait their turn, ask nothing, and touch only what was planned.
# Needs lib/fail.sh. A line that starts with "jsetup: " is shown to the operator.

export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 APT_LISTCHANGES_FRONTEND=none
dpkg_record=/var/lib/jsetup/dpkg-run
dpkg_check=/run/jsetup/dpkg-check
# dpkg runs this each time that it starts, which tells our part of its log from what came later.
count_call="--pre-invoke=echo call >>$dpkg_record; sync $dpkg_record /var/log/dpkg.log 2>/dev/null || :"

# Sets $holder to the id of a process that holds dpkg's lock, or fails.
find_dpkg_holder() {
    holder=$(find /proc/[0-9]*/fd \( -lname '/var/lib/dpkg/lock*' -o -lname /var/cache/apt/archives/lock \) \
        -print -quit 2>/dev/null || :)
    holder=${holder#/proc/}
    holder=${holder%%/*}
    [ -n "$holder" ]
}

# apt 1.6 has no option to wait, and would not say for whom.
wait_for_dpkg() {
    waited=0 told=
    while find_dpkg_holder; do
        holder="$(cat "/proc/$holder/comm" 2>/dev/null || :) (process $holder)"
        [ "$holder" = "$told" ] || echo "jsetup: waiting for $holder, which holds dpkg's lock"
        told=$holder waited=$((waited + 1))
        [ $waited -le 900 ] || fail apt-locked "$holder has held dpkg's lock for 15 minutes" "let it finish, then try again"
        sleep 1
    done
}

# Prints `WANT FLAG STATE NAME VERSION` for each package that is neither in nor out.
unfinished_packages() {
    dpkg-query -W -f '${Status} ${binary:Package} ${Version}\n' |
        awk '$3 !~ /^(installed|not-installed|config-files)$/'
}

dpkg_is_unfinished() {
    [ -n "$(ls /var/lib/dpkg/updates)" ] || [ -n "$(unfinished_packages)" ]
}

# Records that dpkg is about to work on the PACKAGES in $1, for the run that follows a power cut.
# $apt_config and $excluded, where set, tell that run how to ask apt, and $purpose what to protect.
start_dpkg_record() {
    mkdir -p ${dpkg_record%/*}
    dpkg_log=/var/log/dpkg.log
    [ -f $dpkg_log ] || dpkg_log=/dev/null
    log_size=$(wc -c <$dpkg_log)
    printf '%s\n' "version 1" "packages $(printf '%s ' $1)" "config ${apt_config:-}" "exclude ${excluded:-}" \
        ${purpose:+"purpose $purpose"} "log $log_size $(head -c "$log_size" $dpkg_log | sha256sum)" >$dpkg_record.new ||
        fail disk-full "the target has no room in ${dpkg_record%/*}" "free some space under /var"
    sync $dpkg_record.new && mv $dpkg_record.new $dpkg_record || exit
    rm -rf /var/lib/jsetup/owed
    sync ${dpkg_record%/*}
}

# dpkg syncs the files that it unpacks, but not those that a package's scripts write.
sync_scripts_work() {
    sync -f /etc /usr /var/lib/dpkg
}

# prepare_check CHECK PACKAGES apt|dpkg: writes the file that checks the actions on its input.
prepare_check() {
    # An empty file would allow everything, and `set -e` is off wherever a caller tests the status.
    { [ -d /run/jsetup ] || (umask 077 && mkdir -p /run/jsetup); } &&
        printf '%s' "$1" >$dpkg_check.sh &&
        printf '%s\n' $2 >$dpkg_check.planned &&
        echo "CALLER=$3 PLANNED=$dpkg_check.planned sh $dpkg_check.sh 2>$dpkg_check.refusal" >$dpkg_check && return
    fail disk-full "the target has no room in /run for the check of what $3 does" "free some space in /run, or reboot"
}

# Ends the script with the check's error, if it has refused.
pass_on_refusal() {
    [ -s $dpkg_check.refusal ] || return 0
    cat $dpkg_check.refusal >&2
    exit 97
}

# Checks the actions in $1 now.
check_actions() {
    printf 'VERSION 2\n\n%s\n' "$1" | sh $dpkg_check || { pass_on_refusal && exit 1; }
}

# transaction CHECK PACKAGES ARGUMENTS...: runs apt-get, which may touch only PACKAGES. Each is NAME
# or NAME=VERSION. CHECK is the text of apt/check.sh and apt/hook.sh.
transaction() {
    wait_for_dpkg
    prepare_check "$1" "$2" apt
    check_actions ""
    start_dpkg_record "$2"
    shift 2
    status=0
    # apt hands its real actions to this hook while it holds the lock, so nothing can come between.
    apt-get -y -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 -o APT::Keep-Downloaded-Packages=false \
        -o "DPkg::Pre-Install-Pkgs::=. $dpkg_check" -o DPkg::Tools::Options::.::Version=2 \
        -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold \
        -o "Dpkg::Options::=$count_call" "$@" 9>&- || status=$?
    sync_scripts_work
    if [ $status = 0 ] || ! dpkg_is_unfinished; then rm -f $dpkg_record; fi
    pass_on_refusal
    return $status
}

# run_dpkg CHECK PACKAGES --configure|--triggers-only|--remove NAME...: runs dpkg under the same
# check. Unlike apt, it leaves other half-configured packages alone.
run_dpkg() {
    [ $# -gt 3 ] || return 0
    prepare_check "$1" "$2" dpkg
    dpkg_action=$3
    shift 3
    case $dpkg_action in
    --remove) check_actions "$(printf '%s - - - **REMOVE**\n' "$@")" ;;
    *) check_actions "$(printf '%s - - - **CONFIGURE**\n' "$@")" ;;
    esac
    dpkg --force-confdef --force-confold --force-remove-reinstreq "$count_call" "$dpkg_action" -- "$@" 9>&-
}
