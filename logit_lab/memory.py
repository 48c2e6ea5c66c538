"""Handing freed memory back to the system."""

import ctypes
import platform

import pyarrow as pa

_IS_GLIBC = platform.libc_ver()[0] == "glibc"


def return_memory() -> None:
    """Allocators keep what is freed for the thread and library that used it, and no other."""
    pa.default_memory_pool().release_unused()
    if _IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
