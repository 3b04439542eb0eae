# shellcheck shell=sh
# `run` runs PROGRAM in a container, from an image that holds only the board's Python. The CUDA driver and the
# GPU's devices are left for NVIDIA's runtime to add. Both verbs remove the image and the container.
# Arguments: run PYTHON PROGRAM, or clean

name=jsetup-proof

clean() {
    docker ps -aq --filter label=$name | xargs -r docker rm -fv
    docker images -q --filter label=$name | sort -u | xargs -r docker rmi -f
} >/dev/null

clean
[ "$1" = run ] || exit 0
trap clean EXIT
trap 'exit 1' HUP INT TERM
python=$(readlink -f "$2") program=$3

# Importing the program loads all the modules that it needs.
"$python" -I -S -B -c '
import os, runpy, sys
runpy.run_path(sys.argv[1])
import encodings.ascii, encodings.latin_1, encodings.utf_8
for module in list(sys.modules.values()):
    for path in getattr(module, "__file__", None), getattr(module, "__cached__", None):
        if path and os.path.isfile(path):
            print(path)' "$program" >modules
{ echo "$python" && grep '\.so$' modules; } | xargs ldd >linked
mkdir -p extra/tmp extra/etc/ld.so.conf.d extra/libraries
{
    sed -En 's,.* => (/[^ ]*) \(0x.*,\1,p' linked
    # Every image has these, and the driver counts on them.
    ldconfig -p | sed -En 's,^\s*lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so\.[0-9]+ .*64.* => ,,p'
} | awk -F / '!seen[$NF]++' | xargs cp -L -t extra/libraries
{
    cat modules
    printf '%s\n' "$python" "$program" /etc/ld.so.conf
    sed -En 's,^\s(/[^ ]*) .*,\1,p' linked
} | sort -u | sed 's,^/,,' >files
tar -chf image.tar -C extra tmp etc libraries -C / -T "$PWD/files"
image=$(docker import --change "LABEL $name=yes" image.tar $name)

# NVIDIA's images name the driver's folders to the loader. In this image they are empty.
folders=$(ldconfig -p | sed -En 's,^\s*lib(cuda|nvrm_gpu|nvidia-ptxjitcompiler)\.so.* => (.*)/[^/]*$,\2,p' | sort -u | paste -sd :)
docker run --rm --label $name --runtime nvidia -e NVIDIA_VISIBLE_DEVICES=all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    -e LD_LIBRARY_PATH="/libraries:$folders" "$image" "$python" -I -S -B "$program"
