# What `jsetup analyze` knows. A share or a load is a fraction of 1. Where a threshold is
# `unconfirmed`, its sources hold the runs on either side of it, and the number is our own choice.
version: 1
thresholds:
  # A cause that could save less than this is not reported. Repeated runs differ by as much.
  least_saving: {value: 0.03, confidence: reported, source: [orin-nano-benchmarks]}
  # `compare` lists a clock, a layer or a kernel from this change on. A pinned clock wavers by 0.02.
  clear_change: {value: 0.05, confidence: unconfirmed, source: [orin-nano-benchmarks]}
  # A layer's or a kernel's change must also be this share of the whole run.
  moved_share: {value: 0.01, confidence: unconfirmed, source: [neural-operators]}
  # Two traces differ only in length if kernels with this share of their time repeat by one factor.
  same_work_share: {value: 0.9, confidence: unconfirmed, source: [neural-operators]}

  # The GPU works from this load on, and has no time to spare from the next.
  working_load: {value: 0.05, confidence: unconfirmed, source: [latency-lab]}
  saturated_load: {value: 0.9, confidence: unconfirmed, source: [orin-nano-benchmarks]}
  # An engine build never saturates the GPU for this many samples in a row, and a benchmark does.
  sustained_samples: {value: 10, confidence: unconfirmed, source: [orin-nano-benchmarks]}
  # Such stretches are the workload if they end the log, or are this share of the GPU's work.
  steady_share: {value: 0.25, confidence: unconfirmed, source: [orin-nano-benchmarks, latency-lab]}
  # A state that fewer of the samples show is not the workload's.
  rare_share: {value: 0.03, confidence: unconfirmed, source: [orin-nano-benchmarks]}

  # A clock is slow under this share of what it could be. An Orin Nano's 25W mode has 0.9.
  slow_clock: {value: 0.85, confidence: unconfirmed, source: [orin-nano-benchmarks, latency-lab]}
  # The same for the memory, whose second step, 2133 of 3199 MHz, costs little.
  slow_memory_clock: {value: 0.6, confidence: unconfirmed, source: [latency-lab]}
  # The chip counts as throttled this near to its limit, since a sample misses the peaks.
  heat_margin_c: {value: 2, confidence: unconfirmed, source: [l4t-sources]}
  full_memory: {value: 0.92, confidence: unconfirmed, source: [device-skills]}
  swap_growth_mb: {value: 256, confidence: unconfirmed, source: [device-skills]}
  # The CPU holds the GPU back if a core has the first load, and the GPU less than the second.
  busy_core: {value: 0.85, confidence: unconfirmed, source: [latency-lab]}
  starved_load: {value: 0.5, confidence: confirmed, source: [nsys-manual]}

  # Shares of the GPU's time.
  full_precision_share: {value: 0.3, confidence: unconfirmed, source: [neural-operators]}
  cast_share: {value: 0.15, confidence: unconfirmed, source: [neural-operators, tensorrt]}
  # trtexec warns when launching takes this share of computing.
  enqueue_share: {value: 0.8, confidence: confirmed, source: [tensorrt]}
  # A gap this short lies between two launches, which take about 22 us on an Orin Nano.
  short_gap_us: {value: 100, confidence: unconfirmed, source: [neural-operators]}
  # Without a timeline, launch calls count from this share of the kernels' time.
  launch_share: {value: 0.5, confidence: unconfirmed, source: [neural-operators]}
  # One kind of idle time counts from this share of a trace.
  idle_share: {value: 0.2, confidence: unconfirmed, source: [nsys-manual]}
  # Copies count from this share of an inference. Healthy runs have up to 0.1.
  transfer_share: {value: 0.25, confidence: unconfirmed, source: [orin-nano-benchmarks]}
  # In a trace they count from this share of the GPU's work.
  traced_copy_share: {value: 0.1, confidence: unconfirmed, source: [nsys-manual]}
  # The memory controller is the limit from this load on. A language model reaches 0.8.
  memory_load: {value: 0.7, confidence: unconfirmed, source: [latency-lab, device-skills]}

  # The percentages of ncu's rule SOLBottleneck: near the limit, too low to be one, and a clear lead.
  unit_near_limit: {value: 80, confidence: confirmed, source: [ncu-manual]}
  unit_low: {value: 60, confidence: confirmed, source: [ncu-manual]}
  unit_lead: {value: 10, confidence: confirmed, source: [ncu-manual]}
  low_occupancy: {value: 50, confidence: unconfirmed, source: [ncu-manual]}
  # The kernels that have one limit count from this share of the measured time.
  kernel_share: {value: 0.25, confidence: unconfirmed, source: [neural-operators]}

# Regular expressions for the names of kernels, layers and calls.
names:
  # Matrix products and convolutions in FP32 or TF32, unless the next pattern matches too.
  full_precision_kernels:
    pattern: 'sgemm|scudnn|convolve_sgemm|tf32|f32f32_f32f32|tensorop_s1688|(gemv|conv|winograd).*\bfloat\b'
    confidence: reported
    source: [neural-operators, tensorrt]
  reduced_precision_kernels:
    pattern: '[fF][pP]?16|[hH]alf|[bB][fF]loat16|int8|i8i|e4m3'
    confidence: reported
    source: [neural-operators, tensorrt]
  cast_kernels:
    pattern: 'unrolled_elementwise_kernel<.*direct_copy_kernel|WithCast|float16_copy_kernel|(?i:nchw|nhwc|ncqhw\d*|nchhw2|nc32hw32)To[A-Z]|copy(Packed|Vectorized)Kernel|convertTensor|[rR]eformat'
    confidence: reported
    source: [neural-operators, users]
  cast_layers:
    pattern: '^Reformatting CopyNode|(input|output) reformatter| (to|from) nvm$'
    confidence: confirmed
    source: [tensorrt, hax-conn]
  launch_calls:
    pattern: '^cu(da)?Launch'
    confidence: reported
    source: [neural-operators]
  loading_calls:
    pattern: '^cu(da)?(Module|Library)Load'
    confidence: reported
    source: [neural-operators]

# The GPUs that compute fast in each precision, by compute capability. The Nano is 53 and the TX2 62.
precisions:
  fp16: {from_sm: 53, except: [61], speedup: 2, confidence: confirmed, source: [tensorrt]}
  int8: {from_sm: 61, except: [62], speedup: 4, confidence: confirmed, source: [tensorrt]}
  tensor_cores: {from_sm: 70, speedup: 8, confidence: reported, source: [neural-operators]}

# The rails of tegrastats that add up to the module's power. The first list that is all there wins.
power_rails:
  sums:
    - [VDD_IN]
    - [POM_5V_IN]
    - [VIN]
    - [VDD_GPU_SOC, VDD_CPU_CV, VIN_SYS_5V0]
    - [GPU, CPU, SOC, CV, VDDRQ, SYS5V]
  confidence: reported
  source: [jetson-stats, device-skills]

#   tegrastats_marks       text, in lower case, that gives the chip away; the first chip that fits wins
#   cuda_gives_gpu_limit   CUDA's "memory clock" is really the GPU's limit in the power mode
#   throttle_c             about the temperature at which its modules slow their clocks
#   gpu_mhz                the limit of the slowest power mode, and the highest clocks of its modules
#   memory_mhz             the clock that nearly every power mode allows, and the highest
#   multiprocessors        the fewest that a module has with all switched on, by its memory
chips:
  - soc: t264
    tegrastats_marks: [soc012@]
    confidence: confirmed
    source: [device-skills]

  - soc: t234
    tegrastats_marks: [tj@]
    cuda_gives_gpu_limit: true
    throttle_c: 99
    gpu_mhz: {lowest_limit: 408, slowest_module: 612, fastest_module: 1300}
    memory_mhz: {usual: 2133, fastest_module: 3199}
    multiprocessors:
      - {from_memory_mb: 0, count: 4}
      - {from_memory_mb: 5000, count: 8}
      - {from_memory_mb: 20000, count: 14}
      - {from_memory_mb: 40000, count: 16}
    confidence: reported
    source: [orin-nano-benchmarks, latency-lab, l4t-sources, users]

  - soc: t194
    tegrastats_marks: [aux@]
    cuda_gives_gpu_limit: true
    throttle_c: 90
    gpu_mhz: {lowest_limit: 510, slowest_module: 1109, fastest_module: 1377}
    memory_mhz: {usual: 1331, fastest_module: 2133}
    confidence: reported
    source: [l4t-sources, users]

  - soc: t186
    tegrastats_marks: [bcpu@]
    throttle_c: 95
    gpu_mhz: {lowest_limit: 850, slowest_module: 1122, fastest_module: 1300}
    memory_mhz: {usual: 1331, fastest_module: 1866}
    confidence: unconfirmed
    source: [users]

  - soc: t210
    tegrastats_marks: [iram, pom_5v]
    throttle_c: 97
    gpu_mhz: {lowest_limit: 614, slowest_module: 921, fastest_module: 998}
    memory_mhz: {usual: 1600, fastest_module: 1600}
    confidence: unconfirmed
    source: [users]
