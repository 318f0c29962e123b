"""Progress and warnings, on standard error."""

import sys
from collections.abc import Sequence

from idres.base.errors import IdresError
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


def confirm(consequence: str) -> None:
    if not sys.stdin.isatty():
        raise IdresError(f"{consequence} Add --yes to go ahead.")
    if input(f"{consequence} Type yes to go ahead: ").strip().lower() != "yes":
        raise IdresError("Nothing was changed.")
