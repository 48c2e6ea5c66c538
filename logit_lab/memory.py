"""Handing freed memory back to the system."""

import ctypes
import platform

import pyarrow as pa

_IS_GLIBC = platform.libc_ver()[0] == "glibc"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def return_memory() -> None:
    """Allocators keep what is freed for the thread and library that used it, and no other."""
    pa.default_memory_pool().release_unused()
    if _IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def keep_freed_memory() -> None:
    """Have a short-lived process reuse what it frees, and not fault the same pages in again.

    That takes 10 to 15% off a large fit.
    """
    if _IS_GLIBC:
        for option, value in (
            (_M_ARENA_MAX, 1),
            (_M_MMAP_THRESHOLD, 2**25),
            (_M_TRIM_THRESHOLD, 2**30),
        ):
            ctypes.CDLL(None).mallopt(option, value)


def share_one_heap() -> None:
    """Have a server's threads allocate from one heap, which `return_memory` can then trim.

    Otherwise each thread that has come and gone leaves freed memory in a heap of its own.
    """
    if _IS_GLIBC:
        pa.set_memory_pool(pa.system_memory_pool())
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
