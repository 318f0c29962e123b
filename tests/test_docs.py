"""The manual's examples run, and it covers the public surface."""

import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import idres
from idres import recipe
from idres.cli import parser
from idres.fields import ROLES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def examples(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)
    assert found
    return found


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_the_examples_run(tmp_path):
    (tmp_path / "recipe.toml").write_text(examples("recipe.md", "toml")[0], "utf-8")
    (tmp_path / "checks.toml").write_text(examples("checks.md", "toml")[0], "utf-8")
    for name in ("commands.md", "recipe.md", "checks.md"):
        run(["bash", "-ec", "\n".join(examples(name, "sh"))], tmp_path)
    run([sys.executable, "-c", "\n".join(examples("python-api.md", "python"))], tmp_path)


def test_every_command_flag_function_key_and_role_is_documented():
    commands = parser()._subparsers._group_actions[0].choices
    flags = {
        flag
        for command in commands.values()
        for flag in re.findall(r"--[a-z-]+", command.format_usage())
    }
    kinds = (
        recipe.Recipe,
        recipe.Matching,
        recipe.Rule,
        recipe.Source,
        recipe.Reading,
        recipe.ColumnSettings,
    )
    expected = {
        "commands.md": [*(f"idres {name}" for name in commands), *flags],
        "python-api.md": idres.__all__,
        "recipe.md": [field.name for kind in kinds for field in fields(kind)],
        "files.md": [f"`{role}`" for role in ROLES],
    }
    assert [
        word for name, words in expected.items() for word in words if word not in text_of(name)
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
