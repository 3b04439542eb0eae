# An Orin that serves models: no desktop, more swap, the fastest mode, and Docker with the GPU.
# It never formats a disk. To put swap and Docker's data on an SSD that has a file system, extend
# this recipe and set the variable `ssd` to that partition, such as /dev/nvme0n1p1.
version: 2
require:
  soc: orin
vars:
  ssd: ""
  swap_size: 8G
power: max
steps:
  # An upgrade of these can leave a board on a third party's carrier unable to boot.
  - apt: {packages: [l4t], hold: true}
  - desktop: off
  - fan: cool
  - mount: {path: /ssd, device: "{{ ssd }}"}
    when: ssd != ""
  - swap:
      size: "{{ swap_size }}"
      path: "{{ '/ssd/swap' if ssd != '' else '/swapfile' }}"
      zram: false
  - docker:
      users: ["{{ facts.user }}"]
      data_root: "{{ '/ssd/docker' if ssd != '' else none }}"
verify: [docker]
