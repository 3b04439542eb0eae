# shellcheck shell=sh disable=SC2086 # $view has no space
# jsetup's own view of apt: the target's sources as they will be after the plan, with mirrors
# applied, and indexes of its own. Takes its folder and then NAME CONTENT pairs off the arguments,
# up to `--`. Needs lib/fail.sh.

view=$1
shift

# Whether the folder $1 has 4 MB and some inodes free, for the user in the format $2 of stat.
has_room() {
    # shellcheck disable=SC2046 # free blocks, their size, free inodes, all inodes
    set -- $(stat -f -c "$2 %S %d %c" "$1" 2>/dev/null) 0 0 0 0
    [ $(($1 * $2)) -ge 4000000 ] && { [ "$3" -ge 50 ] || [ "$4" = 0 ]; }
}
no_room() {
    fail disk-full "apt cannot work, since the file system at $1 is full" "free some space there; \`df -h\` on the target shows how much is left"
}
cache=$view
while [ ! -d $cache ]; do cache=${cache%/*}; done
has_room $cache %f || no_room "$(df --output=target $cache | tail -n 1)"
# apt checks signatures in temporary files, as a user without privileges. If it cannot write them,
# it says that the signatures are invalid.
for TMPDIR in /tmp /var/tmp /dev/shm ""; do
    if has_room "$TMPDIR" %a; then break; fi
done
[ -n "$TMPDIR" ] || no_room /tmp
export TMPDIR

mkdir -p $view
chmod 755 ${view%/*} $view
exec 9>>$view/mutex
flock 9
rm -rf $view/sources $view/preferences $view/keys
mkdir -m 700 $view/sources
mkdir $view/preferences $view/keys
cp -L /etc/apt/preferences.d/* $view/preferences/ 2>/dev/null || :
while [ "$1" != -- ]; do
    printf '%s' "$2" >"$view/$1"
    shift 2
done
shift
find $view/preferences -empty -type f -delete
cat >$view/apt.conf <<END
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "$view/sources";
Dir::Etc::PreferencesParts "$view/preferences";
Dir::State::Lists "$view/lists";
Dir::Cache::pkgcache "$view/pkgcache.bin";
Dir::Cache::srcpkgcache "$view/srcpkgcache.bin";
Acquire::Languages "none";
Acquire::Retries "1";
APT::Cmd::Pattern-Only "true";
APT::Get::AutomaticRemove "false";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
# Only package lists are needed. A desktop image also asks for AppStream data, icons and more.
apt-config dump --format '%f%n' Acquire::IndexTargets |
    sed -n '/::deb::Packages$/d; s/^Acquire::IndexTargets::[^:]*::[^:]*$/#clear &;/p' >>$view/apt.conf
case $view in *-pushed | *-locked)
    mkdir -p $view/archives/partial $view/indexes $view/no-archives/partial
    cat >>$view/apt.conf <<END
Dir::Cache::archives "$view/archives";
Acquire::ForceHash "SHA256";
END
    ;;
esac
case $view in *-locked)
    # The lock is the one index, so it goes straight where an update would put it.
    printf '%s\n' '#clear APT::Default-Release;' 'Dir::Cache::pkgcache "";' 'Dir::Cache::srcpkgcache "";' >>$view/apt.conf
    mkdir -p $view/lists/partial
    mv $view/Packages "$view/lists/$(echo $view | tr / _)_._Packages"
    ;;
esac

# Makes the lists from what the controller supplied, and from repositories on the target's own disk.
# The controller has checked the signatures and dates, so the target's clock does not matter.
unpack_indexes() {
    grep -hE '^[^#]*[] ](file|copy):/' $view/sources/*.list >$view/local.list 2>/dev/null || :
    same=$(cat $view/manifest $view/local.list | sha256sum)
    if [ "$(cat $view/refreshed 2>/dev/null)" != "$same" ]; then
        rm -rf $view/refreshed $view/lists $view/*.bin
        mkdir -p $view/lists/partial
        for file in "$view"/indexes/*; do
            name=${file##*/}
            if grep -qF -- " $name" $view/manifest; then
                case $name in *_Packages.*) name=${name%.*} ;; esac
                /usr/lib/apt/apt-helper cat-file "$file" >"$view/lists/$name"
            else
                rm -f "$file"
            fi
        done
        sync $view/lists/*
        echo "$same" >$view/refreshed
    fi
    [ ! -s $view/local.list ] || apt-get -q -c $view/apt.conf -o Dir::Etc::SourceList=$view/local.list \
        -o Dir::Etc::SourceParts=/dev/null -o pkgCacheFile::Generate=false --no-list-cleanup update 2>&1 9>&- |
        sed '/^Err:/{N;/Method gave a blank filename/d}' # said of each compressed form that is not there
}

mark_unsynced() {
    echo "$boot" >$view/unsynced
    sync $view
}

# Refreshes the indexes, once for each connection, and prints what apt said and a separator.
refresh() {
    case $view in *-pushed) unpack_indexes ;; esac
    case $view in *-pushed | *-locked)
        printf '\035'
        return
        ;;
    esac
    read -r boot </proc/sys/kernel/random/boot_id
    # apt does not sync its lists, and takes one that a power cut has shortened for current.
    if [ -e $view/unsynced ] && [ "$(cat $view/unsynced)" != "$boot" ]; then rm -rf $view/lists $view/*.bin; fi
    if [ ! -d $view/lists ]; then
        mark_unsynced
        rm -rf $view/seed
        mkdir $view/seed
        cp -a /var/lib/apt/lists/*_Packages* /var/lib/apt/lists/*Release* $view/seed/ 2>/dev/null || :
        mkdir $view/seed/partial
        mv $view/seed $view/lists
    fi
    # This runs as a job, beside the file that names the connection's shell.
    same=$(cat "${0%/*}/owner" /proc/sys/kernel/random/boot_id $view/sources/* $view/keys/* 2>/dev/null | sha256sum)
    # After a failure, a new key, a new setting or a corrected clock is a reason to try again.
    nothing_new=$same$({ date +%F && ls -lR /etc/apt /usr/share/keyrings; } 2>/dev/null | sha256sum)
    case $(cat $view/refreshed 2>/dev/null) in
    "$same" | "$nothing_new") cat $view/refresh.log ;;
    *)
        mark_unsynced
        # The target's own lists, which these began as, may have been through a power cut too.
        find $view/lists -name '*_Packages*' -empty -delete
        { apt-get -q -c $view/apt.conf update 2>&1 9>&- || :; } | tee $view/refresh.log
        if find $view/lists -maxdepth 1 ! -type l -exec sync {} +; then rm $view/unsynced; fi
        chmod 600 $view/refresh.log
        if grep -Eq '^(Err|E):' $view/refresh.log; then same=$nothing_new; fi
        echo "$same" >$view/refreshed
        ;;
    esac
    printf '\035'
}
