# shellcheck shell=sh disable=SC2016,SC2154 # awk's own $; variables of the libraries
# What a revert and a recovery have in common when they remove packages. Needs lib/dpkg.sh,
# packages/hold.sh and packages/unowned.sh.

# Puts back what an earlier removal held, and sees to it that this one's files return however it ends.
begin_removal() {
    new_lists
    # No package owns /opt, so dpkg takes it away with the last one that had files there.
    has_opt=$([ ! -d /opt ] || echo yes)
    trap end_removal EXIT
    touch "$lists/returned" "$lists/copied" "$lists/earlier" "$lists/aside" "$lists/work"
    wait_for_dpkg
    put_back late
}

end_removal() {
    put_back
    [ -z "$has_opt" ] || mkdir -p /opt
    rm -rf "$lists"
}

# Classifies the files that SCRIPTS of these PACKAGES, or else dpkg alone, could harm.
classify_for() {
    if [ -n "$(scripts_of "$@")" ]; then classify wide; else classify; fi
}

# Classifies the files in the folders of packages that a recipe removes. Their scripts must be free to
# take them out of the system's settings, such as PAM's, so no other place is protected.
classify_own_folders() {
    # A file that was written while dpkg worked may still be the user's, so nothing is guessed here.
    sed -i '/^during/d' "$lists/evidence"
    classify
}

# Prints those of the classified packages whose scripts could empty a mounted disk. They could delete
# the second names on it along with the files.
endangering_disks() {
    for name; do
        if [ -n "$(scripts_of 'prerm postrm' "$name")" ] &&
            [ -n "$(table '$5 == "mounted" && (index($8, " " name " ") || $8 !~ /[^ ]/)' name="$name" "$lists/classes")" ]; then
            printf '%s ' "$name"
        fi
    done
}

mounted_disks() { table '$5 == "mounted" { print $1 }' "$lists/classes" | paths; }

# Prints what logins use: a file of settings, and a program's path or a library's name from it.
login_needs() {
    {
        { cat /etc/passwd && getent passwd "${SUDO_USER:-root}"; } | awk -F: '$7 ~ /^\// && !seen[$7]++ { print "/etc/passwd", $7 }'
        for file in /etc/ssh/sshd_config /etc/ssh/sshd_config.d/*.conf; do
            awk 'tolower($1) ~ /^(forcecommand|authorized(keys|principals)command)$/ { gsub(/"/, ""); print FILENAME, $2 }' "$file" || :
        done
        for file in /etc/pam.d/common-* /etc/pam.d/sshd /etc/pam.d/login /etc/pam.d/sudo; do
            awk '{ sub(/#.*/, ""); for (i = 3; i <= NF; i++) if ($i ~ /^\/|\.so$/) print FILENAME, $i }' "$file" || :
        done
        awk '{ sub(/#.*/, "") } $1 ~ /^(passwd|group|shadow):$/ { for (i = 2; i <= NF; i++) print FILENAME, "libnss_" $i ".so.2" }' /etc/nsswitch.conf || :
    } 2>/dev/null | while read -r file need; do
        printf '%s\t%s\n' "$file" "$need"
        case $need in /*) printf '%s\t%s\n' "$file" "$(realpath -m "$need")" "$file" "$(realpath -m "${need%/*}/")/${need##*/}" ;; esac
    done
}

# Prints those of the surveyed packages that logins need. A setting does not count if the package
# ships it, or has a script that takes it out again.
needed_for_logins() {
    login_needs | table '
        part == "needs" { files[$2] = files[$2] " " $1; next }
        part == "first" { owner[$1] = $2; next }
        { need = $1 in files ? $1 : substr($1, length(parent($1)) + 2) }
        need in files && index(names, " " $2 " ") {
            for (i = split(files[need], file, " "); i; i--) if (owner[file[i]] != $2) print $2, file[i]
        }' names=" $* " part=needs - part=first "$lists/shipped" part=second "$lists/shipped" | while read -r name file; do
        case $file in
        /etc/passwd) ;;
        /etc/pam.d/common-*) if scripts_of 'prerm postrm' "$name" | grep -Fq -e pam-auth-update -e "$file"; then continue; fi ;;
        *) if scripts_of 'prerm postrm' "$name" | grep -Fq -- "$file"; then continue; fi ;;
        esac
        echo "$name"
    done | sort -u | tr '\n' ' '
}

list() {
    echo "$@" | sed 's/ /, /g; s/=/ /g'
}

# Joins the paths on standard input. Past twenty, it names their folders instead.
paths() {
    sort -u | tr -d '\000-\011\013-\037' | table '{ gsub(/%25/, "%") }
        NR <= 20 { text = text (NR > 1 ? ", " : "") $0; next }
        !seen[parent($0)]++ && ++folders <= 10 { places = places (folders > 1 ? ", " : "") parent($0) }
        END { print text (NR > 20 ? " and " NR - 20 " more in " places (folders > 10 ? " and elsewhere" : "") : "") }'
}

# Prints a line for each way in which the user's files were kept.
describe_outcome() {
    files=$(cut -f1 "$lists/work" "$lists/returned" | listing | cut -f1 | paths)
    [ -z "$files" ] || printf '%s\n' "these stay, as jsetup did not make them or they were edited since: $files"
    [ ! -s "$lists/copied" ] || printf '%s\n' "a package's script changed $(paths <"$lists/copied"), and what was there is in ${copies:-$kept}"
    [ ! -s "$lists/aside" ] || printf '%s\n' "files that were replaced meanwhile are kept as $(paths <"$lists/aside")"
    [ ! -s "$lists/earlier" ] || printf '%s\n' "files from before the install or upgrade are in $(paths <"$lists/earlier")"
}

tell_outcome() { describe_outcome | sed 's/^/jsetup: /'; }
