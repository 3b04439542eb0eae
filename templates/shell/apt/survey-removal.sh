# shellcheck shell=sh disable=SC2016,SC2086,SC2154 # dpkg's and awk's own $; split lists; variables of the libraries
# Prints what removing some packages would do, with separators between the parts:
#   apt's simulation, which is the only part if apt finds no way;
#   `NAME VERSION KILOBYTES FLAGS` for each package that would go, where the flags hold `yes` or
#     `required` for an essential one;
#   those of them that the settings of logins name;
#   the packages that `apt autoremove` would take afterwards, but not now;
#   the free kilobytes under /var/lib.
# Arguments: the packages

simulate() {
    apt-get $no_sources --simulate -y --ignore-hold --allow-change-held-packages --allow-remove-essential "$@" 2>&1
}
removed() { awk '$1 == "Remv" { print $2 }'; }

new_lists
simulation=$(simulate remove -- "$@") || { printf '%s\n' "$simulation" && exit 0; }
printf '%s\n\035' "$simulation"
going=$(printf '%s\n' "$simulation" | removed)
[ -n "$going" ] || exit 0
# apt leaves out the native architecture, where dpkg would take the bare name for all of them.
dpkg-query -W -f '${Package}:${Architecture} ${db:Status-Status} ${binary:Package} ${Version} 0${Installed-Size} -${Essential}${Protected}${Important}${Priority}\n' -- $going |
    awk -v going=" $(printf '%s ' $going)" -v native=":($(dpkg --print-architecture)|all)\$" '
        { sub(native, "", $1) }
        index(going, " " $1 " ") && $2 != "not-installed" { print $3, $4, $5, $6 }' | tee "$lists/going"
printf '\035'
names=$(cut -d' ' -f1 "$lists/going" | tr '\n' ' ')
survey_packages $names
needed_for_logins $names
printf '\035'
{ simulate autoremove | removed && printf '%s\n' $going; } >"$lists/unneeded"
simulate --auto-remove remove -- $going | removed | grep -Fvxf "$lists/unneeded" || :
printf '\035'
df -Pk /var/lib | awk 'NR == 2 { print $4 }'
