# What a release needs from the system, and what must be left alone. A range takes in `from` and
# stops short of `before`. In each list, the first entry that fits decides.
version: 1

# Names are globs.
protected:
  - protection: system
    packages:
      - nvidia-l4t-*
      - nvidia-igx-*
      - linux-image-*
      - linux-modules-*
      - linux-generic*
      - linux-nvidia-tegra*
      - u-boot*
    # Libraries and tools that are no part of the kernel or the firmware.
    except:
      - nvidia-l4t-jetson-multimedia-api
      - nvidia-l4t-gstreamer
      - nvidia-l4t-dla-compiler
      - u-boot-tools
    confidence: reported
    source: [jetpack-nixos, l4t-guide, users]

  # JetPack 7's `common` holds the drivers for Arm servers, and Ubuntu has its own for every
  # release. Their libcuda replaces the board's.
  - protection: desktop-driver
    l4t: {from: "21"}
    packages:
      - cuda-drivers*
      - nvidia-open
      - nvidia-open-*
      - nvidia-driver*
      - nvidia-dkms*
      - nvidia-headless*
      - nvidia-kernel-*
      - nvidia-firmware*
      - nvidia-utils-*
      - nvidia-compute-utils*
      - libnvidia-compute*
      - libnvidia-gl
      - libnvidia-gl-*
      - libnvidia-gpucomp*
      - libnvidia-cfg1*
      - libnvidia-common*
      - libnvidia-decode*
      - libnvidia-encode*
      - libnvidia-extra*
      - libnvidia-fbc1*
      - xserver-xorg-video-nvidia*
    confidence: confirmed
    source: [jetpack-nixos]

# The packages whose versions every provenance record gives.
recorded: [nvidia-*, nsight-*, cuda-*, libcudnn*, tensorrt*, libnvinfer*, libnvonnx*]

permissions:
  - l4t: {from: "38"}
    socs: [t264]
    counters_need_root: false
    groups: [video, debug]
    module_option: options nvidia NVreg_RestrictProfilingToAdminUsers=0
    perf_event_paranoid: 2
    note: >-
      root can read the GPU's counters; another user needs the debug group and the driver option
      NVreg_RestrictProfilingToAdminUsers=0, which takes a reboot
    confidence: unconfirmed
    source: [counter-permissions, cuda-jl, nsys-manual]

  # Orin keeps the nvgpu driver on JetPack 7, and that driver has no such option.
  - l4t: {from: "38"}
    counters_need_root: false
    groups: [video, debug]
    perf_event_paranoid: 2
    note: root can read the GPU's counters; another user needs the debug group, which may not be enough for ncu
    confidence: unconfirmed
    source: [cuda-jl, meta-tegra, nsys-manual]

  - counters_need_root: true
    groups: [video, debug]
    perf_event_paranoid: 2
    note: only root can read the GPU's counters; the debug group is not enough
    confidence: confirmed
    source: [cuda-jl, ncu-manual, nsys-manual]

# The groups that a user needs to run CUDA programs. /dev/nvmap belongs to video. Profiling needs
# those of `permissions` too.
gpu_groups:
  # NVIDIA gives its own first user render, which owns /dev/dri/renderD*.
  - l4t: {from: "34"}
    groups: [video, render]
    confidence: reported
    source: [l4t-scripts, nemoclaw]

  - groups: [video]
    confidence: reported
    source: [l4t-scripts, users]

upgrades:
  - l4t: {before: "32.3"}
    advice: Reflash with NVIDIA SDK Manager, to JetPack 4.6 or later.
    confidence: unconfirmed
    source: [meta-tegra]

  - l4t: {from: "34", before: "35"}
    advice: >-
      L4T 34 is a developer preview, and NVIDIA's advice is JetPack 5.0.2 (r35.1). The safe way is
      to reflash with NVIDIA SDK Manager. By apt, which users report but NVIDIA has not confirmed:
      change the suite to r35.1 on every line of /etc/apt/sources.list.d/nvidia-l4t-apt-source.list,
      run `sudo apt update`, `sudo apt dist-upgrade` and
      `sudo apt install --fix-broken -o Dpkg::Options::=--force-overwrite`, then reboot without
      cutting the power. Either way replaces the kernel and the bootloader.
    confidence: unconfirmed
    source: [forum-orin, l4t-guide]
