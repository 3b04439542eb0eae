# The public places that the other files cite by key. Nothing was checked on real hardware.
#
# Confidence, wherever it appears:
#   confirmed    NVIDIA's own index, manual or staff, or a project that builds from them
#   reported     users' posts, notes or scripts
#   unconfirmed  inferred; jsetup checks it against the repository's index before it acts
version: 1
sources:
  jetpack-nixos: github.com/anduril/jetpack-nixos (copies of NVIDIA's apt indexes)
  meta-tegra: github.com/OE4T/meta-tegra
  jetson-stats: github.com/rbonghi/jetson_stats
  jetson-gpio: github.com/NVIDIA/jetson-gpio
  jetson-containers: github.com/dusty-nv/jetson-containers
  container-toolkit: github.com/NVIDIA/nvidia-container-toolkit
  moby: github.com/moby/moby, numbers 49557 and 49621
  edge-llm: platform detection in NVIDIA's TensorRT Edge-LLM
  tensorrt: github.com/NVIDIA/TensorRT
  ncu-manual: docs.nvidia.com/nsight-compute
  nsys-manual: docs.nvidia.com/nsight-systems
  l4t-guide: NVIDIA Jetson Linux Developer Guide, "Software Packages and the Update Mechanism"
  jetpack-guide: docs.nvidia.com/jetson/jetpack/install-setup
  counter-permissions: developer.nvidia.com/ERR_NVGPUCTRPERM
  dl-designer: developer.nvidia.com/nsight-dl-designer/getting-started
  cuda-jl: github.com/JuliaGPU/CUDA.jl/pull/3254
  hax-conn: github.com/ismetdagli/HaX-CoNN
  mxnet: github.com/apache/mxnet (Dockerfile.build.jetson)
  ultralytics: github.com/ultralytics/ultralytics (Jetson guide)
  bowel-nca: github.com/AnasTHH/BowelNCA
  holohub: github.com/nvidia-holoscan/holohub, number 1687
  l4t-scripts: github.com/Seeed-Studio/Linux_for_Tegra (NVIDIA's scripts of L4T 35.3.1)
  nemoclaw: github.com/NVIDIA/NemoClaw, numbers 5018 and 7762
  numpy: github.com/numpy/numpy/issues/18131
  onnxruntime: github.com/microsoft/onnxruntime, numbers 20503 and 27562
  jetson-zoo: elinux.org/Jetson_Zoo, through the scripts that copy its links
  yggdrasil: github.com/JuliaPackaging/Yggdrasil (the recipe for ONNXRuntime)
  ark-kernel: github.com/ARK-Electronics/ark_jetson_kernel, number 134
  seeed-l4t: github.com/Seeed-Studio/Linux_for_Tegra, numbers 41 and 57
  ubuntu-packages: the descriptions of Ubuntu's own packages
  pypi-torch: the torch 2.11.0 wheel's own contents
  forum-ota: forums.developer.nvidia.com/t/345680
  forum-pytorch: forums.developer.nvidia.com/t/pytorch-for-jetson/72048
  forum-xavier: NVIDIA forum, "How to avoid the error ==ERROR== Failed to prepare kernel for profiling"
  forum-orin: NVIDIA forum, "Nsight Compute Error"
  forum-tx2: NVIDIA forum, "Jetson TX2 (8GB) Dev Board - JetPack 4.6.2 Does not Install NSIGHT Compute"
  forum-drive: NVIDIA forum, "Remote profiling errors - unable to load CUDA profiling library"
  forum-nano: NVIDIA forum, "The jetson nano device reports an error using from torch.profiler import profile"
  orin-nano-benchmarks: github.com/zainmk/jetson-nano-benchmarks-lab
  latency-lab: github.com/dankang21/jetson-latency-lab
  neural-operators: github.com/joshua41057/neural-operator-jetson-benchmark
  device-skills: github.com/NVIDIA-AI-IOT/jetson-device-skills
  l4t-sources: github.com/Seeed-Studio/Linux_for_Tegra (a copy of NVIDIA's L4T sources)
  users: users' scripts and notes on GitHub
