# shellcheck shell=sh

# gpu_folder SYSFS: prints the devfreq folder of the GPU, whose name differs between releases.
gpu_folder() {
    for device in "$1"/class/devfreq/*; do
        case $device in *.gpu | *.gp10b | *.gv11b | *.ga10b | */gpu-gpc-0)
            printf '%s' "$device"
            return
            ;;
        esac
    done
}
