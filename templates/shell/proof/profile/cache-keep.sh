# shellcheck shell=sh
# Moves a folder into the cache, and removes the entries that were used longest ago to make room.
# Fails, and leaves the folder where it is, if it cannot be kept. The caller holds the profiler lock.
# Arguments: CACHE KEY FOLDER USER MOST_KB MOST_ENTRIES

cache=$1 key=$2 folder=$3 user=$4 room=$5 entries=$6

# Runs as root and as the user share the cache, so all of it is the user's.
hand_over() {
    [ "$(id -u)" != 0 ] || [ -z "$user" ] || chown -hR -- "$user:" "$1"
}

kilobytes() {
    du -sk -- "$1" | cut -f 1
}

for part in "${cache%/*/*}" "${cache%/*}" "$cache"; do
    [ -d "$part" ] || { mkdir -m 700 -- "$part" && hand_over "$part"; }
done
cd -- "$cache" || exit
rm -rf .partial "./$key"
sums=$(cd "$folder" && find . -type f -exec sha256sum {} +)
printf '%s\n' "$sums" >"$folder/.sha256"

share=$((($(df -k --output=avail . | tail -n 1) + $(kilobytes .)) / 4))
[ "$share" -ge "$room" ] || room=$share
room=$((room - $(kilobytes "$folder")))
[ $room -ge 0 ]
# shellcheck disable=SC2010 # only the keys, which are hexadecimal, are taken
for old in $(ls -t | grep -x '[0-9a-f]\{24\}'); do
    room=$((room - $(kilobytes "$old"))) entries=$((entries - 1))
    if [ $room -lt 0 ] || [ $entries -lt 1 ]; then rm -rf "./$old"; fi
done

# A link costs nothing, but works only within one file system.
if ! { cp -al "$folder" .partial 2>/dev/null || { rm -rf .partial && cp -a "$folder" .partial; }; }; then
    rm -rf .partial
    exit 1
fi
hand_over .partial
mv -T .partial "$key"
touch "$key"
rm -rf "$folder" || :
