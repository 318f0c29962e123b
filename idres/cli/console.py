"""Standard output and error: progress, warnings, and whatever is at their other end."""

import errno
import io
import sys
from collections.abc import Sequence
from typing import Any

from idres.base.errors import IdresError
from idres.base.progress import Progress

_LINE = 79  # a line is wiped with spaces, as the old Windows console prints escape codes


class _Pipe(io.FileIO):
    """Once its reader has gone, as `head` does, the rest is dropped and the command goes on."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows's
                raise
            return len(data)


def prepare() -> None:
    """Nothing that is printed may end a command. A letter that the encoding lacks is escaped."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if not stream.isatty():
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
            setattr(sys, name, stream)
        stream.reconfigure(errors="backslashreplace")


def progress_bar() -> Progress:
    def show(label: str, fraction: float) -> None:
        line = f"[{'#' * round(20 * fraction):<20}] {label}"
        print(f"\r{line:<{_LINE}.{_LINE}}", end="", file=sys.stderr, flush=True)

    return Progress(show if sys.stderr.isatty() else None)


def clear_progress() -> None:
    if sys.stderr.isatty():
        print(f"\r{'':<{_LINE}}\r", end="", file=sys.stderr, flush=True)


def warn(warnings: Sequence[str]) -> None:
    clear_progress()
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def confirm(consequence: str) -> None:
    if not sys.stdin.isatty():
        raise IdresError(f"{consequence} Add --yes to go ahead.")
    if input(f"{consequence} Type yes to go ahead: ").strip().lower() != "yes":
        raise IdresError("Nothing was changed.")
