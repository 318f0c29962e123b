"""The one door to a workspace, which the pages, the commands and the Python API all use."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from idres.base import sql
from idres.base.errors import IdresError
from idres.base.parallel import each
from idres.base.progress import Progress
from idres.fields.kit.roles import Role
from idres.intake.describing import Described, check_identifiable, describe
from idres.intake.uploads import Upload
from idres.merging import views
from idres.merging.values import picked_keys
from idres.pipeline import run
from idres.recipe import Recipe, Source, default_recipe
from idres.store import files, runs, saving, schema
from idres.store.database import Database
from idres.store.files import StoredFile

P = ParamSpec("P")
T = TypeVar("T")
Change = Callable[[Recipe], Recipe]


class Workspace:
    def __init__(self, folder: Path | None = None, *, linger: float = 0.0) -> None:
        """Nothing is created until a file is added. With no folder, nothing is kept."""
        self._database = Database.at(folder) if folder else Database(None)
        self._database.linger = linger

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def folder(self) -> Path | None:
        return self._database.folder

    @property
    def exists(self) -> bool:
        return self._database.exists

    def read(
        self, report: Callable[Concatenate[sql.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call a function of `reports`, `export` or `store` that only reads."""
        with self._database.reading() as con:
            return report(con, *args, **kwargs)

    def decide(
        self,
        decision: Callable[Concatenate[sql.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Call a function of `store.decisions`, all or nothing."""
        with self._database.writing() as con:
            picked = picked_keys(con)
            made = decision(con, *args, **kwargs)
            if not set(picked_keys(con)) <= set(picked):
                views.refresh(con)
            return made

    def recipe(self) -> Recipe:
        return self.read(files.recipe) if self.exists else default_recipe()

    def files(self) -> list[StoredFile]:
        return self.read(files.current) if self.exists else []

    def add(self, uploads: Sequence[Upload], change: Change | None = None) -> None:
        """Add or replace sources' files, all or none. `change` is applied to the recipe first."""
        names = [upload.source.lower() for upload in uploads]
        if twice := next(
            (upload for upload in uploads if names.count(upload.source.lower()) > 1), None
        ):
            raise IdresError(
                f"Two files would both be the source {twice.source!r}. Rename one, or name it "
                f"outright, as in other={twice.file_name}."
            )

        def planned(recipe: Recipe) -> Recipe:
            recipe = change(recipe) if change else recipe
            for upload in uploads:
                recipe = recipe.with_source(upload.applied_to(recipe))
            return recipe

        key = (self.read(schema.get, "hash_key") if self.exists else None) or secrets.token_hex(32)
        recipe, held = planned(self.recipe()), {file.source: file for file in self.files()}

        def read_if_new(upload: Upload) -> tuple[str, str, Described] | None:
            source = upload.applied_to(recipe)
            digest = upload.digest(source, bytes.fromhex(key))
            if _is_held(held.get(source.name), digest, source):
                return None
            earlier = held[source.name].layout if source.name in held else None
            described = describe(upload.table(source.reading), source, bytes.fromhex(key), earlier)
            check_identifiable(described)
            return source.name, digest, described

        read = [found for found in each(read_if_new, uploads) if found]
        with self._database.writing(create=True) as con:
            if (schema.get(con, "hash_key") or key) != key:
                raise IdresError("This workspace was just created elsewhere. Add the files again.")
            schema.put(con, "hash_key", key)
            before = files.recipe(con)
            recipe = planned(before)
            for name, digest, described in read:
                files.add(con, recipe.source(name), digest, described)
                recipe = recipe.with_source(_with_roles(recipe.source(name), described))
            _save(con, before, recipe, just_read={name for name, *_ in read})

    def update(self, change: Change) -> None:
        """Change the recipe as it stands now, so that two tabs cannot undo each other's edits."""
        with self._database.writing() as con:
            before = files.recipe(con)
            _save(con, before, change(before), just_read=set())

    def run(self, progress: Progress | None = None, *, one_off: bool = False) -> None:
        """A `one_off` result is only exported: what just the pages and a later run read is not kept."""
        run.run(self._database, progress or Progress(), one_off)

    def has_result(self) -> bool:
        return self.exists and self.read(runs.last_good) is not None

    def stale(self) -> str | None:
        """Why the result no longer reflects the files and settings, if it does not."""
        return self.read(_stale)

    def delete(self) -> None:
        self._database.delete()


def _stale(con: sql.Connection) -> str | None:
    last = runs.last_good(con)
    if last and set(last.file_ids) != {file.file_id for file in files.current(con)}:
        return "The files have changed"
    if last and not files.recipe(con).matches_like(last.recipe):
        return "The roles or matching settings have changed"
    if last and len(saving.released_since(con, last.last_decision)):
        return "A decision has been undone"
    return None


def _is_held(file: StoredFile | None, digest: str, source: Source) -> bool:
    """Whether this very file is here already, with no column hashed that is now wanted in the clear."""
    hidden = (None, Role.GOV_ID, Role.OTHER)
    return (
        file is not None
        and file.digest == digest
        and all(source.column(c.name).role in hidden for c in file.layout.columns if c.hashed)
    )


def _with_roles(source: Source, described: Described) -> Source:
    """Guessed roles are written down, so that next month's file is read as this one was."""
    columns = {name: c for name, c in source.columns.items() if not described.layout.named(name)}
    for column in described.layout.columns:
        # A hashed column stays marked, even where it is someone else's id and so no evidence.
        columns[column.name] = replace(
            source.column(column.name), role=Role.GOV_ID if column.hashed else column.role
        )
    return replace(source, columns=columns)


def _save(con: sql.Connection, before: Recipe, recipe: Recipe, just_read: set[str]) -> None:
    stored = files.every(con)
    latest = {file.source: file for file in stored}
    kept = tuple(source for source in recipe.sources if source.name in latest)
    anchor = (
        recipe.anchor
        if recipe.anchor in {s.name for s in kept}
        else next((s.name for s in kept), None)
    )
    recipe = replace(recipe, sources=kept, anchor=anchor)
    key = bytes.fromhex(schema.get(con, "hash_key") or "")
    for name in latest.keys() - {source.name for source in kept}:
        files.discard_unmatched(con, name)
    for file in stored:
        source = recipe.source(file.source)
        is_read = file.source in just_read and file is latest[file.source]
        if (
            source in kept
            and not is_read
            and _reading_of(source, file) != _reading_of(before.source(file.source), file)
        ):
            files.redescribe(con, file, source, key)  # oldest first, as it may change earlier ones
    schema.put(con, "recipe", recipe.to_toml())
    views.refresh(con)


def _reading_of(source: Source, file: StoredFile) -> list[tuple[object, ...]]:
    chosen = (source.column(column.name) for column in file.layout.columns)
    return [(column.role, column.date_order) for column in chosen]
