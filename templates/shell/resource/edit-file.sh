# shellcheck shell=sh disable=SC2154 # $held comes from lib/paths.sh
# Replaces a file atomically by a copy in which some lines differ. Its attributes stay.
# Arguments: PATH SHA256 APPENDED SPLICE... SHA256 is that of the file as it was planned, or empty if
# there was none. A splice is NUMBER:keep|remove:INSERTED. APPENDED and INSERTED are in base64.

path=$1 planned=$2 appended=$3 old=../${1##*/}
shift 3
changed() { fail changed-since "$path changed while jsetup was editing it" "run the command again"; }

[ -z "$planned" ] || hold_file "$path"
workshop "$path"
if [ -n "$planned" ]; then cp -T --preserve=all --attributes-only "$held" new; else : >new; fi
# A new file that gets a secret is kept from other users.
[ -z "${jsetup_new_mode:-}" ] || chmod "$jsetup_new_mode" new

for splice; do
    number=${splice%%:*} inserted=${splice##*:}
    if [ -n "$inserted" ]; then
        printf '%s' "$inserted" | base64 -d >"after-$number"
        [ "$number" = 0 ] || echo "${number}r after-$number"
    fi
    case $splice in *:remove:*) echo "${number}d" ;; esac
done >script
{
    [ ! -e after-0 ] || cat after-0
    [ -z "$planned" ] || sed -f script "$held"
    printf '%s' "$appended" | base64 -d
} >new

# The check comes last, so that a line that somebody wrote meanwhile is not lost.
if [ -n "$planned" ]; then
    sum=$(digest "$old")
    [ "${sum%% *}" = "$planned" ] || changed
elif [ -e "$old" ] || [ -L "$old" ]; then
    changed
fi
publish
