"""Runs a command under a seccomp filter that fails swapon and swapoff with EPERM.

A board shares this machine's kernel, and swap belongs to no namespace. The capability that it
takes, CAP_SYS_ADMIN, cannot be withheld, because systemd needs it to mount.

usage: forbid_swap.py COMMAND...
"""

import ctypes
import errno
import os
import signal
import struct
import sys

PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
NUMBER_OFFSET, ARCHITECTURE_OFFSET = 0, 4
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
X86_64, I386, X32 = 0xC000003E, 0x40000003, 0x40000000

# These are swapon and swapoff in each calling convention of an x86_64 kernel.
CALLS = [
    (X86_64, 167),
    (X86_64, 168),
    (X86_64, X32 | 167),
    (X86_64, X32 | 168),
    (I386, 87),
    (I386, 115),
]


def install_filter() -> None:
    program = []
    for architecture, number in CALLS:
        program += [
            (LOAD, 0, 0, ARCHITECTURE_OFFSET),
            (JUMP_IF_EQUAL, 0, 3, architecture),
            (LOAD, 0, 0, NUMBER_OFFSET),
            (JUMP_IF_EQUAL, 0, 1, number),
            (RETURN, 0, 0, REFUSE),
        ]
    program.append((RETURN, 0, 0, ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *it) for it in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    # Root needs no `no_new_privs` for this, so sudo still works on the board.
    if libc.prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), header) != 0:
        sys.exit(f"lab: cannot install a seccomp filter: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    install_filter()
    # Python ignores these signals, and the command would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])
