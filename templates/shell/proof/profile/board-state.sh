# shellcheck shell=sh
# Prints the power mode, the limits of the clocks and the throttle counters, as lines of `KEY VALUE...`.
# What this board lacks, or shows only to root, is left out.
# Arguments: SYSFS NVPMODEL_CONF

sys=$1

# show KEY FILE...: prints the first line of each file after KEY, if all of them can be read.
show() {
    line=$1
    shift
    for file in "$@"; do
        { read -r value <"$file"; } 2>/dev/null || return 0
        line="$line $value"
    done
    echo "$line"
}

PATH=$PATH:/usr/sbin nvpmodel -q 2>/dev/null </dev/null | sed -n 's/^NV Power Mode: */mode /p'
{ sed "s/^/conf /" "$2" && echo; } 2>/dev/null || :

gpu=$(gpu_folder "$sys")
show gpu_hz "$gpu/min_freq" "$gpu/max_freq"
show gpu_steps_hz "$gpu/available_frequencies"
for core in "$sys"/devices/system/cpu/cpu[0-9]*/cpufreq; do
    show cpu_khz "$core/scaling_min_freq" "$core/scaling_max_freq"
done
for cap in nvpmodel_emc_cap/emc_iso_cap nvpmodel_clk_cap/emc debug/bpmp/debug/clk/emc/max_rate; do
    show memory_cap_hz "$sys/kernel/$cap"
done

# Orin and Thor count over-current events, and Xavier their interrupts.
for counter in "$sys"/class/hwmon/*/oc[0-9]_event_cnt "$sys"/class/hwmon/*/oc[0-9]_irq_cnt; do
    name=${counter##*/}
    show "counter ${name%%_*}" "$counter"
done
for cooler in "$sys"/class/thermal/cooling_device*; do
    { read -r name <"$cooler/type"; } 2>/dev/null || continue
    case $name in *-throttle-alert) show "counter $name" "$cooler/stats/total_trans" ;; esac
done
