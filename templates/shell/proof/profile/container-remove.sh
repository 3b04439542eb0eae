# shellcheck shell=sh disable=SC2154 # the guard sets $scratch and $began
# Removes the containers that have a run's label, and gives USER the files that they made in FOLDER.
# Arguments: DOCKER LABEL [USER FOLDER]

docker=$1 label=$2

# Succeeds once none is left. The daemon may itself be removing one, and refuses a second removal.
remove() {
    for pause in 0.2 0.5 1 2 4 8 16 30; do
        if left=$("$docker" ps --all --quiet --filter "label=$label"); then
            [ -n "$left" ] || return 0
            # shellcheck disable=SC2086 # a list of ids
            "$docker" rm --force --volumes $left >/dev/null 2>&1 || :
        fi
        sleep $pause
    done
    fail container-runtime "the container could not be removed" \
        "run \`docker rm -f \$(docker ps -aq -f label=$label)\` on the board"
}

remove
# A client that was killed may have left the daemon making the container.
if [ ! -e "$scratch/ended" ]; then
    sleep 5
    remove
fi
[ $# = 2 ] || hand_back "$3" "$began" "$4"
