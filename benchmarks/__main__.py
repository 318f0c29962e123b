"""Measure idres beside a plain Splink script, and print the figures as Markdown tables."""

import argparse
import compileall
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import idres
from benchmarks import checking, clients, inside, limits, parts

# A child's peak memory is never under its parent's, so the parts that report one come first.
PARTS: dict[str, Callable[[Path], Iterator[str]]] = {
    "limits": limits.limits,
    "scale": parts.scale,
    "febrl": parts.febrl,
    "blocking": inside.blocking,
    "calibration": inside.calibration,
    "crowds": parts.crowds,
    "app": inside.app,
    "checks": checking.checks,
    "service": clients.service,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument(
        "--rows",
        nargs="+",
        type=int,
        default=[10_000, 100_000, 1_000_000, 2_000_000],
        help="for `scale`",
    )
    parser.add_argument("--work", type=Path, help="keep the samples and outputs here")
    arguments = parser.parse_args()
    compileall.compile_dir(idres.__path__[0], quiet=1)  # as an installation does
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        for name in arguments.only:
            print(f"\n## {name}\n", flush=True)
            for line in parts.scale(work, arguments.rows) if name == "scale" else PARTS[name](work):
                print(line, flush=True)


main()
