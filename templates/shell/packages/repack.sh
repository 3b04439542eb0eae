# shellcheck shell=sh disable=SC2016,SC2154 # dpkg's and awk's own $; variables of the libraries
# Makes an installed package into a .deb file again, for the revert of a removal whose version cannot
# be downloaded. Needs packages/listing.sh and packages/owned.sh.

repacked=/var/lib/jsetup/removed

# archive_of NAME VERSION: prints the path of that package's copy. apt would misread a colon.
archive_of() { printf '%s/%s.deb\n' $repacked "$(printf '%s_%s' "$1" "$2" | tr : _)"; }

# Prints each path of the package $1 that holds no other, and where its content is now. That differs
# from the path if another package has diverted it.
leaves_of() {
    dpkg-query -L -- "$1" | sed 's/%/%25/g' | table '
        /^\/[^\/]/ && $0 != "/." { place[last = $0] = $0; is_parent[parent($0)] }
        /^(diverted by [^ ]*|locally diverted) to: / { place[last] = substr($0, index($0, ": /") + 2) }
        END { for (path in place) if (!(path in is_parent)) print path, place[path] }'
}

# Gives the files of the package $1 second names below $root, but for those on the list `omitted`.
gather_files() {
    : >"$lists/empty" && : >"$lists/files"
    leaves_of "$1" | table 'part == "omitted" { omitted[$0]; next } !($1 in omitted)' \
        part=omitted "$lists/omitted" part=leaves - >"$lists/leaves"
    while IFS='	' read -r escaped_path escaped_place; do
        unescape "$escaped_place" && place=$path
        unescape "$escaped_path"
        if [ ! -L "$place" ] && [ ! -e "$place" ]; then
            continue
        elif [ ! -L "$place" ] && [ -d "$place" ]; then
            printf '%s\0' ".$path" >>"$lists/empty"
        elif [ "$place" = "$path" ]; then
            printf '%s\0' "$path" >>"$lists/files"
        else
            mkdir -p "$root${path%/*}" && cp -aT "$place" "$root$path"
        fi
    done <"$lists/leaves"
    xargs -0r cp -al --parents -t "$root" -- <"$lists/files" 2>/dev/null ||
        xargs -0r cp -an --parents -t "$root" -- <"$lists/files"
    tar -C / -c --no-recursion --null -T "$lists/empty" | tar -C "$root" -xp
}

repack() {
    root=$repacked/work archive=$(archive_of "$1" "$(dpkg-query -W -f '${Version}' -- "$1")")
    rm -rf $root && mkdir -p $root/DEBIAN && chmod 700 $repacked
    dpkg-query -s -- "$1" |
        awk '/^[^ ]/ { is_dpkgs = /^(Status|Conffiles|Config-Version|Triggers-)/ } !is_dpkgs' >$root/DEBIAN/control
    for part in $(dpkg-query --control-list -- "$1"); do cp -p "$(info_of "$1").$part" "$root/DEBIAN/$part"; done
    # An edited setting stays out, or dpkg would take it for the package's own and later replace it.
    : >$root/DEBIAN/conffiles && : >"$lists/omitted"
    dpkg-query -W -f '${Conffiles}\n' -- "$1" | sed -En 's/^ (.*) ([0-9a-f]{32})( .*)?$/\2 \1/p' | while read -r sum path; do
        if [ ! -L "$path" ] && [ -f "$path" ] && [ "$(md5sum <"$path")" = "$sum  -" ]; then
            printf '%s\n' "$path" >>$root/DEBIAN/conffiles
        else
            printf '%s\0' "$path" | escaped >>"$lists/omitted"
        fi
    done
    gather_files "$1"
    TMPDIR=$repacked dpkg-deb --nocheck -Zgzip -z1 --build $root $repacked/new >/dev/null
    sync $repacked/new && mv $repacked/new "$archive" && sync $repacked
    rm -rf $root
}
