# shellcheck shell=sh
# Prints the key of a cache entry, and then `kept` if the entry is there and whole.
# Arguments: CACHE DESCRIPTION FOLDER [FILE...]; each FILE that exists, counted from FOLDER, is part of the key

cache=$1 description=$2
cd -- "$3" || exit
shift 3
# An engine fits one TensorRT on one GPU, and an SD card can move to another module.
key=$({
    printf '%s\n' "$description"
    for file in /sys/firmware/devicetree/base/compatible /etc/nv_tegra_release "$@"; do
        if [ -f "$file" ]; then cat -- "$file" || :; fi
    done
} | sha256sum | cut -c 1-24)
echo "$key"
if (cd "$cache/$key" && sha256sum --check --status .sha256) 2>/dev/null; then
    touch "$cache/$key" 2>/dev/null || :
    echo kept
fi
