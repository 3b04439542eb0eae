# The Debian packages that `hold` and `state: absent` treat specially. Names are globs.
version: 1

# What `l4t` stands for: those of these packages that a board has installed. An upgrade of one
# replaces a vendor's kernel or device tree, or fails on a carrier that NVIDIA does not know.
boot:
  - packages: [nvidia-l4t-bootloader, nvidia-l4t-kernel, nvidia-l4t-kernel-*]
    confidence: reported
    source: [ark-kernel, seeed-l4t, users]

  - l4t: {from: "34"}
    packages: [nvidia-l4t-display-kernel]
    confidence: reported
    source: [seeed-l4t, users]

  - l4t: {from: "36"}
    packages: [nvidia-l4t-jetson-io]
    confidence: reported
    source: [seeed-l4t]

  # These hold the real-time kernel, and the parts of the bootloader that belong to one chip.
  - packages: [nvidia-l4t-rt-kernel*, nvidia-l4t-display-rt-kernel, nvidia-l4t-bootloader-*]
    confidence: unconfirmed
    source: [l4t-guide]

# What is never removed, besides L4T and the packages that dpkg calls essential or required.
indispensable:
  - reason: logins need
    packages: [openssh-server, sudo, sudo-rs, login, passwd, libpam-modules, libpam-runtime, libpam-systemd]
    confidence: confirmed
    source: [ubuntu-packages]

  - reason: the network needs
    packages: [network-manager, netplan.io, ifupdown, wpasupplicant, iproute2, isc-dhcp-client, systemd-resolved]
    confidence: confirmed
    source: [ubuntu-packages]

  - reason: the system needs
    packages: [apt, systemd, systemd-sysv, udev, dbus, kmod]
    confidence: confirmed
    source: [ubuntu-packages]
