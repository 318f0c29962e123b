"""Output files into a folder, or into memory for a download."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from idres.base.errors import IdresError
from idres.base.parallel import each
from idres.export.resolved import Writer


def check_folder(
    folder: Path, inputs: Iterable[Path] = (), is_output: Callable[[str], bool] = bool
) -> None:
    """Before the work starts, so that a refusal leaves everything as it was."""
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if not existing.is_dir():
        raise IdresError(
            f"{existing} is a file, not a folder. Choose another place for the output."
        )
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise _unwritten(folder, error) from None
    outputs = [path for path in folder.glob("*") if is_output(path.name)]
    for given in inputs:
        if any(same_file(given, path) for path in outputs):
            raise IdresError(f"The output would replace the input {given}. Choose another folder.")


def same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def to_folder(writers: Mapping[str, Writer], folder: Path, *, at_once: bool = True) -> None:
    """All of the files are new afterwards, or else all are as they were."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".idres-") as aside:

            def write(name: str) -> None:
                with (Path(aside) / name).open("wb") as out:
                    writers[name](out)

            if at_once:
                each(write, writers)
            else:
                for name in writers:
                    write(name)
            _swap_in(list(writers), Path(aside), folder)
    except OSError as error:
        raise _unwritten(folder, error) from None


def _swap_in(names: Sequence[str], aside: Path, folder: Path) -> None:
    """Every old file is moved out first, as that is the step that a program holding one can refuse."""
    moves = [(folder / name, aside / f"{name}.old") for name in names if (folder / name).is_file()]
    moves += [(aside / name, folder / name) for name in names]
    with ExitStack() as back:
        for source, target in moves:
            source.replace(target)
            back.callback(target.replace, source)
        back.pop_all()


def _unwritten(folder: Path, error: OSError) -> IdresError:
    name = Path(error.filename).name if error.filename else ""
    what = f"{name} in {folder}" if name and (folder / name).exists() else str(folder)
    return IdresError(
        f"{what} could not be written: {error.strerror or error}. The folder is as it was. Close any of its "
        "files that are open, check that the disk is not full, or choose another folder."
    )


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
