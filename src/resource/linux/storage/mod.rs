//! Disks, mounts and swap.

pub mod device;
pub mod format;
pub mod fstab;
pub mod mount;
pub mod swap;
pub mod swap_state;
pub mod table;
pub mod zram;
