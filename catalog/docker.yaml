# What Docker needs on each release. A range takes in `from` and stops short of `before`, and the first
# entry that fits decides.
#
#   runtime      the packages of NVIDIA's runtime. `nvidia-container` is avoided, as it brings `installer`,
#                and so is `nvidia-docker2`, which owns /etc/docker/daemon.json
#   installer    a unit that replaces any Docker with the newest Docker CE, in the background
#   cdi_mode     the mode in which nvidia-ctk describes the GPU, where the release needs that description
#   cdi_refresh  a unit that describes the GPU at each boot, and must be told that mode
version: 1

# Ubuntu's own Docker, for a board that has none.
engine: docker.io

releases:
  # The toolkit of JetPack 4 has only the hook. The runtime is a package of its own, which depends on it.
  - l4t: {before: "34"}
    runtime: [nvidia-container-runtime]
    confidence: reported
    source: [container-toolkit, users]

  - l4t: {from: "34", before: "36"}
    runtime: [nvidia-container-toolkit]
    confidence: confirmed
    source: [container-toolkit, jetpack-nixos]

  - l4t: {from: "36", before: "38"}
    runtime: [nvidia-container-toolkit]
    installer: nv-install-docker.service
    confidence: reported
    source: [jetpack-nixos, users]

  # The automatic mode opens the GPU through NVML, which has left an Orin's GPU dead until the next boot.
  - l4t: {from: "38"}
    runtime: [nvidia-container-toolkit]
    installer: nv-install-docker.service
    cdi_mode: csv
    cdi_refresh: nvidia-cdi-refresh.service
    confidence: reported
    source: [container-toolkit, jetpack-nixos, users]

# Docker's bridge networks use the iptables table `raw`, which the kernels of JetPack 6.0 to 6.2 lack.
raw_table:
  needed_from: "28"
  optional_from: "28.0.2"
  switch: DOCKER_INSECURE_NO_IPTABLES_RAW=1
  confidence: confirmed
  source: [moby]
