"""Output files into a folder, or into memory for a download."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from idres.base.errors import IdresError
from idres.base.parallel import each
from idres.export.resolved import Writer


def check_folder(folder: Path) -> None:
    """Before the work starts, so that a long run does not end in a refusal."""
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if not existing.is_dir():
        raise IdresError(
            f"{existing} is a file, not a folder. Choose another place for the output."
        )


def to_folder(
    writers: Mapping[str, Writer],
    folder: Path,
    inputs: Iterable[Path] = (),
    *,
    at_once: bool = True,
) -> None:
    """Each file appears whole or not at all, and never in place of an input."""
    for given in inputs:
        if any((folder / name).exists() and (folder / name).samefile(given) for name in writers):
            raise IdresError(f"The output would replace the input {given}. Choose another folder.")

    def deliver(name: str) -> None:
        partial = folder / f".{name}.part"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as out:
                writers[name](out)
            partial.replace(folder / name)
        except OSError as error:
            raise IdresError(
                f"{folder / name} could not be written: {error.strerror or error}. Close it if it is open, "
                "or choose another folder."
            ) from None
        finally:
            with suppress(OSError):
                partial.unlink()

    if at_once:
        each(deliver, writers)
    else:
        for name in writers:
            deliver(name)


def to_bytes(write: Writer) -> bytes:
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def to_zip(writers: Mapping[str, Writer]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, write in writers.items():
            archive.writestr(name, to_bytes(write))
    return out.getvalue()
