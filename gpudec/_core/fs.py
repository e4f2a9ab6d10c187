"""Paths as the system needs them. Windows refuses one of 260 characters, unless it is spelled in its extended form."""

import ntpath
import os
import sys

_LONGEST_PLAIN = 240  # a folder's limit is 248


def extended(absolute: str) -> str:
    if absolute.startswith(("\\\\?\\", "\\\\.\\")):
        return absolute
    return "\\\\?\\UNC" + absolute[1:] if absolute.startswith("\\\\") else "\\\\?\\" + absolute


if sys.platform == "win32":

    def long(path: str) -> str:
        """Only for the system call: messages and manifests keep the path as it was given."""
        absolute = ntpath.abspath(path)
        return extended(absolute) if len(absolute) > _LONGEST_PLAIN else path

else:

    def long(path: str) -> str:
        return path


def isfile(path: str) -> bool:
    return os.path.isfile(long(path))


def isdir(path: str) -> bool:
    return os.path.isdir(long(path))


def exists(path: str) -> bool:
    return os.path.exists(long(path))


def lexists(path: str) -> bool:
    return os.path.lexists(long(path))


def getsize(path: str) -> int:
    return os.path.getsize(long(path))


def realpath(path: str) -> str:
    """Some drives cannot say where a path leads. Then it is taken as it is."""
    try:
        return os.path.realpath(path)
    except OSError:
        return os.path.abspath(path)
