//! The `mount` and `swap` steps, with real disks, boots and swap.

use std::time::Duration;

use crate::support::{Board, Output, State, wait_at_most};

const SSD: &str = "mount: {path: /ssd, device: /dev/nvme0n1, format: if-blank}";
const SWAP: &str = "swap: {size: 256M, path: /ssd/swap, zram: false}";
const SWAPS: &str = "awk 'NR > 1 { print $1 }' /proc/swaps | sort";

fn recipe(board: &Board, steps: &str) -> String {
    board.recipe(&format!("steps: [{steps}]"))
}

fn apply(board: &Board, steps: &str) -> Output {
    board.jsetup(&["apply", &recipe(board, steps), "--yes", "--json"])
}

fn revert(board: &Board) -> Output {
    board.jsetup(&["revert", "--yes", "--json"])
}

/// Shell code that puts something on the SSD, and the words with which jsetup must refuse it.
const NOT_BLANK: &[(&str, &str)] = &[
    (
        "echo 'label: dos' | sfdisk -q $d",
        "a partition table (dos)",
    ),
    (
        "printf 'label: gpt\\n,\\n' | sfdisk -q $d",
        "a partition table (gpt)",
    ),
    (
        "echo 'label: gpt' | sfdisk -q $d; dd if=/dev/zero of=$d bs=1M count=1",
        "or the backup of one",
    ),
    ("mkswap $d", "the signature of swap"),
    (r"printf 'LUKS\272\276\0\1' | dd of=$d", "crypto_LUKS"),
    // This is the magic number of a RAID member with metadata 0.90, which is at the end.
    (
        r"printf '\374\116\053\251' | dd of=$d bs=64K seek=$((size / 65536 - 1))",
        "linux_raid_member",
    ),
    (
        "systemd-run --unit=user -p StandardInput=file:$d -p Type=exec sleep 999",
        "in use by sleep",
    ),
    ("modprobe loop; losetup -f $d", "in use by a loop device"),
];

#[test]
#[ignore = "heavy tier"]
fn only_a_blank_disk_is_ever_formatted() {
    let board = Board::boot_emulated(&[]);
    let on_ssd = |script: &str| {
        board.sh(&format!(
            "d=/dev/nvme0n1; size=$(blockdev --getsize64 $d)\n{script}"
        ))
    };
    let erase = "systemctl stop user || :; losetup -D
        dd if=/dev/zero of=$d bs=1M count=2; dd if=/dev/zero of=$d bs=1M count=2 seek=$((size / 1048576 - 2))
        sync $d; udevadm settle; partx -d $d || :";
    let written = "sync $d; awk '{ print $7, $14 }' /sys/block/nvme0n1/stat";
    for (setup, words) in NOT_BLANK {
        let before = on_ssd(&format!("{{ {setup}; }} >&2; udevadm settle; {written}"));
        apply(&board, SSD)
            .says(words)
            .fails_with("device-not-blank");
        assert_eq!(on_ssd(written), before, "{setup}");
        on_ssd(erase);
    }
    let boot_disk = "mount: {path: /ssd, device: /dev/vda, format: if-blank}";
    apply(&board, boot_disk).says("the system runs from /dev/vda");

    // A Jetson's kernel partition has no signature.
    on_ssd("printf 'label: gpt\\nsize=64M,name=A_kernel\\n' | sfdisk -q $d; udevadm settle");
    let kernel = "mount: {path: /ssd, device: /dev/nvme0n1p1, format: if-blank}";
    apply(&board, kernel).says("the partitions that a Jetson boots from");
    on_ssd(erase);

    // The power fails while a slow mkfs has written only a part.
    let slow_mkfs = "#!/bin/sh
        rm \"$0\"; sync
        written() { awk '{ print $7 }' /sys/block/nvme0n1/stat; }
        enough=$(($(written) + 20000))
        UNIX_IO_NOZEROOUT=1 /sbin/mkfs.ext4 -D -E lazy_itable_init=0,nodiscard \"$@\" &
        until [ $(written) -gt $enough ]; do :; done
        kill -STOP $!; touch /run/stopped; wait";
    board.put("/usr/local/sbin/mkfs.ext4", slow_mkfs);
    board.sh("chmod +x /usr/local/sbin/mkfs.ext4");
    let cut_off = board.spawn(&["apply", &recipe(&board, SSD), "--yes"]);
    wait_at_most(Duration::from_secs(600), "mkfs has started", || {
        board.exec("sleep 2; test -e /run/stopped").status == 0
    });
    board.lab("power-cut", &[]);
    drop(cut_off);
    let applied = apply(&board, SSD).success();
    applied.step_is("format:/dev/nvme0n1", "changed");

    // The file system outlasts a revert, and is then mounted as it is.
    board.sh("echo mine >/ssd/notes");
    revert(&board).success();
    on_ssd("e2fsck -fn $d; e2label $d 'my ssd'");
    apply(&board, SSD)
        .success()
        .step_is("format:/dev/nvme0n1", "ok");
    assert_eq!(board.sh("cat /ssd/notes"), "mine");
    apply(&board, "mount: {path: /ssd, label: my ssd}")
        .success()
        .changed(0);
}

#[test]
#[ignore = "heavy tier"]
fn a_disk_with_swap_survives_boots_and_reverts() {
    let board = Board::boot_emulated(&[]);
    let (first, first_swaps) = (State::of(&board), board.sh(SWAPS));
    assert!(first_swaps.starts_with("/dev/zram"), "{first_swaps}");
    let both = format!("{SSD}, {SWAP}");
    let plan = board.jsetup(&["plan", &recipe(&board, &both), "--json"]);
    plan.success().finds("formats-device", "WILL BE FORMATTED");
    apply(&board, &both).success().changed(4);
    assert_eq!(
        board.sh("stat -c '%a %U %s %m' /ssd/swap"),
        "600 root 268435456 /ssd"
    );
    assert_eq!(board.sh(SWAPS), "/ssd/swap");

    // Without the SSD, the board boots, and nothing lands on its root file system.
    board.lab("ssd", &["out"]);
    board.reboot();
    board.ssh("true").success();
    apply(&board, &both).fails_with("unknown-device");
    apply(&board, SWAP).fails_with("not-mounted");
    assert_eq!(board.sh(&format!("ls -A /ssd; {SWAPS}")), "");

    board.lab("ssd", &["in"]);
    board.reboot();
    assert_eq!(board.sh(SWAPS), "/ssd/swap");
    apply(&board, &both).success().changed(0);

    board.sh("chown nvidia /ssd; echo mine >/ssd/notes");
    board.sh("systemd-run --unit=user -p WorkingDirectory=/ssd -p Type=exec sleep 999");
    revert(&board)
        .says("in use by sleep")
        .fails_with("target-busy");
    board.sh("systemctl stop user");
    revert(&board).success();
    first.assert_holds(&board);
    assert_eq!(board.sh(SWAPS), first_swaps);
    let left = board.sh("test ! -e /ssd; mount /dev/nvme0n1 /mnt; ls -A /mnt");
    assert_eq!(left, "lost+found\nnotes");

    // This is the set-up of the usual guides, with a swap file that anybody can read.
    board.sh(
        "fallocate -l 64M '/mnt/my swap'; mkswap '/mnt/my swap'; swapon -p 3 '/mnt/my swap'
        echo '/dev/nvme0n1 /mnt ext4 noatime 0 2' >>/etc/fstab
        printf %s '/mnt/my\\040swap none swap pri=3 0 0' >>/etc/fstab",
    );
    let by_hand = State::of(&board);
    let swap_file =
        || board.sh("stat -c '%a %s' '/mnt/my swap'; awk '/^.mnt/ { print $5 }' /proc/swaps");
    let resize =
        "mount: {path: /mnt, device: /dev/nvme0n1}, swap: {size: 128M, path: /mnt/my swap}";
    apply(&board, resize).success();
    assert_eq!(swap_file(), "600 134217728\n3");
    let fstab = board.sh("cat /etc/fstab");
    assert!(
        fstab.contains(" /mnt ext4 noatime,nofail,") && !fstab.contains("nvme"),
        "{fstab}"
    );
    let removal = "swap: {path: /mnt/my swap, state: absent}, mount: {path: /mnt, state: absent}";
    apply(&board, removal).success();
    assert_eq!(board.sh(&format!("ls -A /mnt; {SWAPS}")), first_swaps);
    let journal = board.sh("du -sm /var/lib/jsetup | cut -f 1");
    assert!(journal.parse::<u32>().unwrap() < 32, "{journal} MiB");
    revert(&board).success();
    assert_eq!(swap_file(), "600 134217728\n3");
    revert(&board).success();
    assert_eq!(swap_file(), "644 67108864\n3");
    by_hand.assert_holds(&board);
}
