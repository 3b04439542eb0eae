# shellcheck shell=sh
# Arguments: MODE PATH

workshop "$2"
nvidia-ctk cdi generate --mode="$1" --output="$PWD/new.yaml"
chmod 644 new.yaml
mv new.yaml new
publish
