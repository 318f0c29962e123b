"""Progress and warnings, on standard error."""

import sys
from collections.abc import Sequence

from idres.base.progress import Progress


def progress_bar() -> Progress:
    def show(label: str, fraction: float) -> None:
        print(
            f"\r\033[K[{'#' * round(20 * fraction):<20}] {label}",
            end="",
            file=sys.stderr,
            flush=True,
        )

    return Progress(show if sys.stderr.isatty() else None)


def clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)


def warn(warnings: Sequence[str]) -> None:
    clear_progress()
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
