# shellcheck shell=sh disable=SC2016,SC2086,SC2154 # dpkg's own ${}; $no_sources is a list
# The state is `held` or `free`.
# Arguments: VERB BACKUP BEFORE PACKAGE OCCASION

# dpkg-query fails with 1 for a package that it does not know.
selection=$(dpkg-query -W -f '${db:Status-Want}\n' -- "$4" 2>/dev/null) || [ $? = 1 ]
case $selection in *hold*) state=held ;; *) state=free ;; esac
case $1:$3:$state in
observe:*) echo $state ;;
restore:free:held)
    wait_for_dpkg
    apt-mark $no_sources unhold "$4"
    ;;
restore:held:free)
    wait_for_dpkg
    apt-mark hold "$4" || apt-mark $no_sources hold "$4" || fail kept "$4 cannot be held again, as apt no longer knows it"
    ;;
esac
