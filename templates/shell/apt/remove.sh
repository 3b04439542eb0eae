# shellcheck shell=sh disable=SC2034,SC2086,SC2154 # split lists; variables of the libraries
# Removes packages, and keeps their settings and the user's files.
# Arguments: CHECK, the packages, and those of them to keep a copy of

check=$1 going=$2 to_copy=$3 purpose=absent
begin_removal
gather_evidence /nonexistent $going
classify_own_folders
mounted=$(endangering_disks $going)
[ -z "$mounted" ] || fail apt-unsafe "$(list $mounted) cannot be removed, as its scripts could empty the disk at $(mounted_disks)" \
    "unmount that disk, and run the same command again"
for name in $to_copy; do
    echo "jsetup: keeping a copy of $name"
    repack "$name"
done
hold_or_fail
transaction "$check" "$going" -q $no_sources remove -- $going
put_back
return_unowned
tell_outcome
