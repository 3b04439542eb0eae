"""The board with a kernel of its own: arm64 Debian under QEMU's software emulation."""
