"""Limits that a process puts on itself before it runs a student's code. None can be lifted afterwards."""

import ctypes
import errno
import fcntl
import resource
import sys
import termios
from collections.abc import Callable

MEMORY_BYTES = 3 * 2**30
FILE_BYTES = 64 * 2**20

# Enough to compute, to use files, and to keep time. No call here starts a process or thread, names another
# process, opens a socket, or makes anything but a file that would outlast this process.
ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendto recvfrom
    open openat stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync
    brk mmap mremap munmap mprotect madvise futex poll ppoll select pselect6 sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer restart_syscall exit exit_group
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrandom
    getpid gettid getuid geteuid getgid getegid uname
"""
# These could reach another process too, so each is allowed only with certain values of one argument.
ALLOWED_WITH = {
    "fcntl": (1, [fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL]),
    "ioctl": (1, [termios.FIOCLEX, termios.FIONBIO]),
    "prlimit64": (0, [0]),
}
ALLOW, REFUSE, EQUALS = 0x7FFF0000, 0x00050000 | errno.EPERM, 4  # from seccomp.h


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("unused", ctypes.c_uint64),
    )


def prepare_limits() -> Callable[[], None]:
    """Work the limits out once. Each forked process calls the result to take them on."""
    load_filter = _system_call_filter() if sys.platform == "linux" else None

    def confine() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        if load_filter:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
            load_filter()

    return confine


def _system_call_filter() -> Callable[[], None]:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(REFUSE))

    def allow(name: str, *conditions: Comparison) -> None:
        # A negative number is a call that this processor, or this libseccomp, does not have.
        if (number := library.seccomp_syscall_resolve_name(name.encode())) >= 0:
            array = (Comparison * len(conditions))(*conditions)
            _must_succeed(library.seccomp_rule_add_array(rules, ALLOW, number, len(conditions), array))

    for name in ALLOWED.split():
        allow(name)
    for name, (argument, values) in ALLOWED_WITH.items():
        for value in values:
            allow(name, Comparison(argument, EQUALS, value))
    return lambda: _must_succeed(library.seccomp_load(rules))


def _must_succeed(status: int) -> None:
    if status:
        raise OSError(-status, "the system-call filter could not be set up")
