# shellcheck shell=sh disable=SC2016,SC2034,SC2046,SC2086,SC2154 # dpkg's and awk's own $; split lists; variables of the libraries
# The state is a line for each of the packages that is installed: name, version, and `auto` or `manual`.
# Arguments: CHECK VERB BACKUP BEFORE PACKAGE...

check=$1 verb=$2 before=$4
shift 4
packages=$* purpose=absent
state() {
    automatic=$(apt-mark $no_sources showauto)
    dpkg-query -W -f '${db:Status-Status} ${binary:Package} ${Version} ${Package}\n' -- $packages 2>/dev/null |
        awk -v automatic=" $(printf '%s ' $automatic)" '$1 ~ /^(installed|triggers-)/ {
            print $2, $3, (index(automatic, " " $2 " ") || index(automatic, " " $4 " ") ? "auto" : "manual") }'
}
case $verb in
observe) state && exit ;;
restore) ;;
*) exit 0 ;;
esac

# compare PROGRAM: runs awk on the lines of BEFORE, with `now` holding each installed version.
compare() {
    state >"$lists/state"
    printf '%s\n' "$before" | awk 'part == "now" { now[$1] = $2; next } NF && '"$1" part=now "$lists/state" part=before -
}

# Prints the argument with which apt installs each package that is still gone.
missing() {
    compare '!($1 in now) { print $1, $2 }' | while read -r name version; do
        archive=$(archive_of "$name" "$version")
        if [ -f "$archive" ]; then echo "$archive"; else echo "$name=$version"; fi
    done
}

# Installs these packages if apt can, and would touch only those that were removed. It tries the
# sources of jsetup's last plan, which has the recipe's mirrors, and then the target's own.
attempt() {
    [ $# != 0 ] || return 0
    for apt_config in $view /dev/null; do
        options="-q -c $apt_config -oAPT::Get::AutomaticRemove=false --no-remove --no-install-recommends"
        solution=$(apt-get --simulate -y $options install "$@" 2>&1) || continue
        others=$(printf '%s\n' "$solution" | awk -v ours=" $(echo $packages | sed 's/:[^ ]*//g') " '
            { sub(/:.*/, "", $2) } $1 == "Inst" && !index(ours, " " $2 " ") { print $2 }')
        needs=${needs:-$others}
        [ -z "$others" ] || continue
        if transaction "$check" "$packages" $options install "$@"; then return 0; fi
        has_failed=yes
    done
    return 1
}

view=/var/cache/jsetup/apt/apt.conf needs='' has_failed=''
[ -e $view ] || view=''
wait_for_dpkg
note_before_install
if ! attempt $(missing); then
    [ -z "$view" ] || apt-get -q -c $view update || :
    attempt $(missing) || for one in $(missing | tac) $(missing); do
        if missing | grep -Fqx -- "$one"; then attempt "$one" || :; fi
    done
fi

# A removal that was cut off leaves packages selected for removal, and without their marks.
back=$(compare '$1 in now { print $1 }')
[ -z "$back" ] || dpkg-query -W -f '${db:Status-Want} ${binary:Package}\n' -- $back |
    awk '$1 == "deinstall" { print $2, "install" }' | dpkg --set-selections
marked=$(compare '$3 == "auto" && now[$1] == $2 "" { print $1 }')
[ -z "$marked" ] || apt-mark $no_sources auto $marked
note_after_install
compare '$1 in now { print $1, $2 }' | while read -r name version; do rm -f "$(archive_of "$name" "$version")"; done
rm -rf $repacked/work $repacked/new
rmdir $repacked 2>/dev/null || :

gone=$(compare '!($1 in now) { print $1 "=" $2 }')
[ -n "$gone" ] || exit 0
[ -z "$has_failed" ] || fail dpkg-failed "apt could not install $(list $gone) again" \
    "mend what it reports, such as a network that is down, and revert again"
[ -z "$needs" ] || fail kept "$(list $gone) cannot come back without $(list $needs), which this run did not remove; run \`sudo apt-get install $(missing | xargs)\`"
fail kept "apt cannot install $(list $gone) again: it is no longer on offer, or no longer fits the other packages"
