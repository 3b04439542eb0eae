"""An emulated board's cable. QEMU and a bridge are in one namespace, which leads nowhere else."""

from __future__ import annotations

from ..network import BOARD_ADDRESS, BOARD_MAC, CONTROLLER_ADDRESS, CONTROLLER_MAC, Network

SWITCH_ADDRESS, SWITCH_MAC = "192.0.2.3", "02:00:00:00:00:03"
TAP = "tap0"


class SwitchedNetwork(Network):
    """The lab's servers and `exec` use the bridge's address, so they outlast `link down`."""

    server_address = SWITCH_ADDRESS

    def lay_cable(self) -> None:
        peer = f"peer name cable netns {self.board_path}"
        board = f"neighbour replace {BOARD_ADDRESS} lladdr {BOARD_MAC} nud permanent dev"
        controller = (
            f"link add eth0 address {CONTROLLER_MAC} type veth {peer}",
            f"address add {CONTROLLER_ADDRESS}/24 dev eth0",
            "link set eth0 up",
            f"{board} eth0",
        )
        switch = (
            f"link add switch address {SWITCH_MAC} up type bridge",
            f"address add {SWITCH_ADDRESS}/24 dev switch",
            f"tuntap add {TAP} mode tap",
            f"link set {TAP} master switch up",
            "link set cable master switch up",
        )
        self.ip(self.controller, "\n".join(controller))
        self.ip(self.board, "\n".join(switch))

    def set_link(self, up: bool) -> None:
        self.ip(self.board, f"link set cable {'master switch' if up else 'nomaster'}")
