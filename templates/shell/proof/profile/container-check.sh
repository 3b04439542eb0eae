# shellcheck shell=sh
# Prints docker's path, the profiler's real path, the groups of the GPU's devices, docker's runtimes
# and the image's description, each on a line. It never pulls.
# Arguments: IMAGE PROFILER

docker=$(PATH=$PATH:/snap/bin command -v docker) ||
    fail container-runtime "the board has no docker" "put the step \`docker: true\` in a recipe, and run \`jsetup apply\`"
# Some versions exit with 0 when they cannot reach the daemon, so that is asked first.
"$docker" version >/dev/null ||
    fail container-runtime "docker's daemon does not answer" "start it with \`sudo systemctl start docker\` on the board"
image=$("$docker" image inspect --format '{{json .}}' -- "$1") ||
    fail invalid-input "the board does not have the image $1, and jsetup pulls none by itself" \
        "run \`docker pull $1\` on the board first"
echo "$docker"
readlink -f -- "$2"
{ stat -c %g /dev/nvmap /dev/nvhost-prof-gpu /dev/nvgpu/igpu0/prof 2>/dev/null || :; } | sort -u | tr '\n' ' '
echo
# shellcheck disable=SC2016 # a template for docker
"$docker" info --format '{{range $name, $_ := .Runtimes}}{{$name}} {{end}}' | tr -d '\n'
printf '\n%s\n' "$image"
