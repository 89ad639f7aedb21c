"""The system-call filter that caps the sandbox at one process with one thread.

RLIMIT_NPROC cannot: it does not bind root, and CI jobs often run as root.
"""

# It is written by hand because libseccomp's bindings do not install everywhere that we do:
# pyseccomp needs the system's library, and mephi42-seccomp has no wheel for Python 3.11.

import errno
import struct

# Each processor's code in an audit record, and its column in the tables below.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

# Each call's number on x86_64 and on aarch64, where some do not exist.
_FATAL = {"clone": (56, 220), "clone3": (435, 435), "fork": (57, None), "vfork": (58, None)}
# These reach outside, hold memory that RLIMIT_AS does not count, or start kernel threads.
_DENIED = {
    "socket": (41, 198),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "io_uring_setup": (425, 425),
    "unshare": (272, 97),
    "ptrace": (101, 117),
    "bpf": (321, 280),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_KILL, _REFUSE, _ALLOW = 0x80000000, 0x00050000 | errno.EPERM, 0x7FFF0000
_NUMBER_OFFSET, _ARCH_OFFSET = 0, 4
_X32_BIT = 0x40000000


def filter_for(machine: str) -> bytes | None:
    """The filter in classic BPF, or None for a processor whose call numbers are not known."""
    if machine not in _MACHINES:
        return None
    audit_arch, column = _MACHINES[machine]
    # Each is (operation, steps skipped if true, steps skipped if false, operand).
    program = [
        # Under another ABI the same calls have other numbers.
        (_LOAD, 0, 0, _ARCH_OFFSET),
        (_IF_EQUAL, 1, 0, audit_arch),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        (_IF_AT_LEAST, 0, 1, _X32_BIT),
        (_RETURN, 0, 0, _KILL),
    ]
    for calls, action in ((_FATAL, _KILL), (_DENIED, _REFUSE)):
        for numbers in calls.values():
            if (number := numbers[column]) is not None:
                program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, action)]
    program.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *step) for step in program)
