"""The commands."""

import argparse
import gc
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from idres import api, jobs
from idres.base.errors import IdresError
from idres.base.progress import Progress
from idres.cli.launch import launch
from idres.export import delivery
from idres.sample import write_sample
from idres.workspace import Workspace


def script() -> int:
    """The `idres` command."""
    gc.freeze()  # the libraries just loaded need not be searched for garbage, now or at the exit
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(list(sys.argv[1:] if argv is None else argv) or ["app"])
    try:
        arguments.command(arguments)
    except IdresError as error:
        _clear_progress()
        print(f"idres: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="idres",
        description="Reconcile people across HR systems. With no command, open the app.",
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        added = commands.add_parser(
            run.__name__.strip("_"), help=run.__doc__, description=run.__doc__
        )
        added.set_defaults(command=run)
        return added

    app = command(_app)
    app.add_argument("--port", type=int, help="default: the first free one from 8501")
    app.add_argument("--no-browser", action="store_true", help="do not open a browser")
    app.add_argument("--home", type=Path, metavar="DIR", help="where workspaces are kept")

    resolve = command(_resolve)
    resolve.add_argument(
        "files", nargs="+", metavar="FILE", help="a CSV or Excel file, or SOURCE=FILE"
    )
    resolve.add_argument(
        "--anchor", metavar="FILE", help="whose values come first (default: the first file)"
    )
    resolve.add_argument(
        "--workspace", type=Path, metavar="DIR", help="keep ids and decisions here"
    )
    resolve.add_argument(
        "--excel", action="store_true", help="also write everything as one workbook"
    )

    compare = command(_compare)
    compare.add_argument("old", metavar="OLD")
    compare.add_argument("new", metavar="NEW")
    for writer in (resolve, compare):
        writer.add_argument(
            "--out", type=Path, metavar="DIR", required=True, help="for the output files"
        )
        writer.add_argument(
            "--recipe", type=Path, metavar="FILE", help="settings, as saved from the app"
        )

    inspect = command(_inspect)
    inspect.add_argument("file", metavar="FILE")
    inspect.add_argument("--json", action="store_true", help="print JSON")

    decide = command(_decide)
    decide.add_argument("verdict", choices=["same", "different"])
    decide.add_argument("records", nargs=2, metavar="SOURCE:ID")
    decide.add_argument("--reason", default="", metavar="TEXT")
    undo = command(_undo)
    undo.add_argument("decision", nargs="?", type=int, metavar="DECISION")
    lookup = command(_lookup)
    lookup.add_argument("reference", metavar="SOURCE:ID", help="or a master_id")
    for user in (decide, undo, lookup):
        user.add_argument("--workspace", type=Path, metavar="DIR", required=True)

    sample = command(_sample)
    sample.add_argument("folder", type=Path, metavar="DIR")
    sample.add_argument("--people", type=int, default=400, metavar="N")
    sample.add_argument("--seed", type=int, default=1, metavar="N")
    return top


def _app(arguments: argparse.Namespace) -> None:
    """open the app"""
    launch(arguments.port, browser=not arguments.no_browser, home=arguments.home)


def _resolve(arguments: argparse.Namespace) -> None:
    """match files and write the merged table"""
    tables, progress = [_named(text) for text in arguments.files], _progress()
    delivery.check_folder(arguments.out)
    with Workspace(arguments.workspace, linger=60) as workspace:
        jobs.match(
            workspace, tables, arguments.anchor, jobs.load_recipe(arguments.recipe), progress
        )
        progress.stage("writing")
        found = workspace.read(
            jobs.export, arguments.out, jobs.paths_of(tables), excel=arguments.excel
        )
    _warn(found.warnings)
    for note in found.skipped:
        print(note)
    for tie in found.tie_outs:
        parts = (
            f"{amount.normalize():,f}"
            for amount in (tie.total, tie.matched, tie.awaiting_review, tie.unmatched)
        )
        print(
            "{}: {} {} = {} matched + {} awaiting review + {} unmatched".format(
                tie.source, next(parts), tie.measure, *parts
            )
        )
    print(
        f"{found.people:,} people, {found.open_questions:,} open questions, {found.duplicates:,} duplicates to fix."
    )
    print(f"The files are in {arguments.out}")


def _compare(arguments: argparse.Namespace) -> None:
    """who is in only one of two files, and what changed for the rest"""
    old, new, recipe = (
        _named(arguments.old),
        _named(arguments.new),
        jobs.load_recipe(arguments.recipe),
    )
    found, warnings = jobs.compare_files(old, new, recipe, arguments.out, _progress())
    _warn(warnings)
    for label, count in found.steps():
        print(f"{label:<40}{count:>10,}")
    print(
        *found.signs(),
        f"{found.tables['changes'].num_rows:,} changed values, {found.movers:,} movers.",
        sep="\n",
    )
    print(f"The files are in {arguments.out}")


def _inspect(arguments: argparse.Namespace) -> None:
    """show how a file is read, and each column's role"""
    found = api.inspect(arguments.file)
    if arguments.json:
        print(json.dumps(found, indent=2))
        return
    how = ", ".join(f"{key.replace('_', ' ')} {value!r}" for key, value in found["reading"].items())
    print(f"{found['file']}: {found['rows']:,} rows ({how})")
    width = max(len(column["name"]) for column in found["columns"])
    for column in found["columns"]:
        also = ", with an id in brackets" * (column["holds_id"] and column["role"] != "employee_id")
        print(
            f"  {column['name']:<{width}}  {column['filled']:>4.0%} filled  {column['role']}{also}"
        )
    for line in (*found["notes"], *found["warnings"]):
        print(line)


def _decide(arguments: argparse.Namespace) -> None:
    """say that two records are, or are not, one person"""
    first, second = arguments.records
    number = api.decide(
        arguments.verdict, first, second, workspace=arguments.workspace, reason=arguments.reason
    )
    print(f"Decision {number} is recorded.")


def _undo(arguments: argparse.Namespace) -> None:
    """withdraw a decision, by default the latest"""
    print(f"Decision {api.undo(arguments.decision, workspace=arguments.workspace)} is undone.")


def _lookup(arguments: argparse.Namespace) -> None:
    """print a record's current master_id"""
    print(api.lookup(arguments.reference, workspace=arguments.workspace))


def _sample(arguments: argparse.Namespace) -> None:
    """write a made-up company's exports, with their truth.csv"""
    write_sample(arguments.folder, arguments.people, arguments.seed)
    print(f"The files are in {arguments.folder}")


def _named(text: str) -> jobs.Named:
    source, _, path = text.partition("=")
    return (source, path) if source and path and not Path(text).exists() else (None, text)


def _progress() -> Progress:
    def show(label: str, fraction: float) -> None:
        print(
            f"\r\033[K[{'#' * round(20 * fraction):<20}] {label}",
            end="",
            file=sys.stderr,
            flush=True,
        )

    return Progress(show if sys.stderr.isatty() else None)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)


def _warn(warnings: Sequence[str]) -> None:
    _clear_progress()
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
