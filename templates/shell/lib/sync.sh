# shellcheck shell=sh

# Writes out what a user's command may have left in memory. A plain sync would also wait for network
# file systems, whose server may be gone.
sync_disks() {
    findmnt -lno TARGET -t ext2,ext3,ext4,xfs,btrfs,f2fs,vfat,exfat -O rw | xargs -d '\n' sync -f / 2>/dev/null || :
}
