"""An error that nobody foresaw: one message for the user, and a log that is safe to pass on."""

import datetime as dt
import platform
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from idres.base import disk
from idres.base.errors import IdresError, OutOfMemory
from idres.base.paths import home

_LIBRARIES = ("idres", "duckdb", "splink", "pyarrow", "pandas", "streamlit")


class Unforeseen(IdresError):
    """A fault in idres, not in the user's files or settings."""


@contextmanager
def guarded() -> Iterator[None]:
    """Whatever goes wrong inside comes out as an `IdresError`."""
    try:
        yield
    except IdresError:
        raise
    except MemoryError as error:
        raise OutOfMemory() from error
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise disk.refusal(error) from error
        said = f"Something went wrong that idres did not foresee ({type(error).__name__})."
        raise Unforeseen(f"{said} {_logged(error)}") from error


def _logged(error: BaseException) -> str:
    folder, stamp = home() / "logs", f"error-{dt.datetime.now():%Y%m%d-%H%M%S}-"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", dir=folder, prefix=stamp, suffix=".log", delete=False
        ) as log:
            log.write(_report(error))
    except OSError:
        return f"No log could be written in {folder}."
    return (
        f"The details are in {log.name}, which holds nothing from your files and can be passed on."
    )


def _report(error: BaseException | None) -> str:
    """Each error's type and lines of code. Never its message: DuckDB and others quote values there."""
    lines = [f"Python {platform.python_version()} on {platform.platform()}\n"]
    lines += [f"{name} {version(name)}\n" for name in _LIBRARIES]
    while error is not None:
        lines.append(f"\n{type(error).__module__}.{type(error).__qualname__}\n")
        lines += traceback.format_tb(error.__traceback__)
        error = error.__cause__ or error.__context__
    return "".join(lines)
