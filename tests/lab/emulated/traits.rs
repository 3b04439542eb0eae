//! What the other tests take for granted about the emulated board.

use crate::support::Board;

#[test]
#[ignore = "heavy tier"]
fn it_has_a_kernel_disks_and_zram_of_its_own() {
    let board = Board::boot_emulated(&["--spare-disk"]);
    board.ssh("uname -m").success().says("aarch64");
    assert_eq!(board.sh("dpkg --print-architecture"), "arm64");
    assert_eq!(
        board
            .sh("python3 -c 'import platform, sqlite3, ssl; print(platform.python_version()[:4])'"),
        "3.10"
    );
    assert_eq!(board.sh("systemctl --failed --no-legend"), "");
    assert_eq!(board.sh("ip route show default"), "");
    assert_eq!(
        board.sh("swapon --noheadings --raw --show=NAME,PRIO"),
        "/dev/zram0 5"
    );
    assert_eq!(board.sh("wipefs /dev/nvme0n1 /dev/nvme1n1"), "");
    board
        .exec("echo no >&2; exit 7")
        .expect_status(7)
        .says("no");

    board.order("link down");
    assert_ne!(board.ssh("true").status, 0);
    board.sh("apt-get update -o APT::Update::Error-Mode=any; apt-get install -s docker.io");
    board.order("link up");

    board.sh("mkfs.ext4 -q -L ssd /dev/nvme0n1; sysctl vm.max_map_count=70000");
    board.lab("ssd", &["out"]);
    board.reboot();
    assert_eq!(board.sh("cat /sys/class/nvme/*/serial"), "LAB-SPARE");
    assert_eq!(board.sh("sysctl -n vm.max_map_count"), "65530");

    // Longer than Linux usually keeps a write in memory.
    board.sh("echo kept >/srv/synced; sync /srv/synced /srv; echo lost >/srv/unsynced; sleep 40");
    board.lab("ssd", &["in"]);
    board.lab("power-cut", &["--stay-off"]);
    board.exec("true").expect_status(255);
    board.lab("power-cut", &[]);
    assert_eq!(board.sh("ls /srv; cat /srv/synced"), "synced\nkept");
    assert_eq!(board.sh("blkid -L ssd"), "/dev/nvme0n1");
}

#[test]
#[ignore = "heavy tier"]
fn its_docker_runs_a_container() {
    let board = Board::boot_emulated(&["--docker"]);
    board.sh("docker import /usr/lib/jsetup-lab/busybox.tar tiny");
    assert_eq!(board.sh("docker run --rm tiny uname -m"), "aarch64");
}
