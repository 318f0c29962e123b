"""Files that another program holds, drives that are gone, and names that a system cannot keep.

Errors are told apart by their numbers, never by their words, which Windows translates.
"""

import errno
import os
import secrets
import shutil
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

import pathvalidate

from idres.base.errors import IdresError

P = ParamSpec("P")
T = TypeVar("T")

ON_WINDOWS = sys.platform == "win32"
PATIENCE = 2.0  # seconds: an antivirus or OneDrive holds a new file for a moment
_BETWEEN_TRIES = 0.1

HELD = (
    "It may be open in Excel, or held by OneDrive or an antivirus. Close it and try again, and "
    "check that you are allowed to use it."
)
_NO_DRIVE = "Its drive or network folder is not connected. Connect it, or choose another place."
_IN_THE_CLOUD = (
    "It is only in the cloud. Choose 'Always keep on this device' for it, and try again."
)
_FULL = "Make room on the disk, or choose another place."
_NAME = "Check the name and the folder."
_BY_ERRNO = {
    errno.EACCES: HELD,
    errno.EPERM: HELD,
    errno.EBUSY: HELD,
    errno.ENOSPC: _FULL,
    errno.EFBIG: _FULL,
    errno.EROFS: "Choose a place where you may write.",
    errno.ENAMETOOLONG: "Choose a shorter name or folder.",
}
_BY_WINERROR = {
    **dict.fromkeys((15, 21, 53, 55, 59, 64, 67, 1222, 1231), _NO_DRIVE),
    **dict.fromkeys((362, 388, 389, 395, 426), _IN_THE_CLOUD),
    206: _BY_ERRNO[errno.ENAMETOOLONG],
}


def advice(error: OSError, path: os.PathLike[str] | str | None = None) -> str:
    """The system's own words for the cause, and what to do about it."""
    place = path or error.filename
    fix = _BY_WINERROR.get(getattr(error, "winerror", 0)) or _BY_ERRNO.get(error.errno or 0)
    if not fix and isinstance(place, str | os.PathLike) and nearest_existing(Path(place)) is None:
        fix = _NO_DRIVE
    return f"{(error.strerror or type(error).__name__).rstrip('.')}. {fix or _NAME}"


def refusal(error: OSError, path: os.PathLike[str] | str | None = None) -> IdresError:
    return IdresError(f"{path or error.filename}: {advice(error, path)}")


def patiently(action: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """On Windows, a file that is refused is often free a moment later."""
    deadline = time.monotonic() + PATIENCE * ON_WINDOWS
    while True:
        try:
            return action(*args, **kwargs)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(_BETWEEN_TRIES)


def nearest_existing(path: Path) -> Path | None:
    """The path or the first folder above it that is there. None if not even its drive is."""
    for place in (path.absolute(), *path.absolute().parents):
        with suppress(OSError):
            if place.exists():
                return place
    return None


def check_place(folder: Path) -> Path:
    """Refuse a folder that could not be made. Returns the nearest one that is there."""
    existing = nearest_existing(folder)
    if existing is None:
        raise IdresError(f"{folder}: {_NO_DRIVE}")
    if not existing.is_dir():
        raise IdresError(f"{existing} is a file, not a folder. Choose another place.")
    for name in folder.absolute().relative_to(existing).parts:
        if ON_WINDOWS and name != ".." and not pathvalidate.is_valid_filename(name, "Windows"):
            raise IdresError(
                f"Windows cannot call a folder {name!r}. Use a name that does not end in a space "
                'or a dot, and has none of < > : " | ? *'
            )
    return existing


@contextmanager
def aside(folder: Path, prefix: str) -> Iterator[Path]:
    """A folder for files that are not yet whole.

    Not `tempfile`'s: on Windows that one gives its files rights for their owner alone, which they
    keep when they are moved to a shared folder, and it tries without end where it may not write.
    """
    made = folder / f"{prefix}{secrets.token_hex(4)}"
    made.mkdir(mode=0o777 if ON_WINDOWS else 0o700)
    try:
        yield made
    finally:
        with suppress(OSError):
            patiently(shutil.rmtree, made)


def composed(name: str) -> str:
    """macOS may write ö as an o and two dots."""
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """Equal for two names that Windows or macOS would take for one."""
    return composed(name).lower()


def portable(name: str) -> str:
    """As a folder may be called on any system."""
    return str(pathvalidate.sanitize_filename(composed(name), "_", "universal")).strip(" .")
