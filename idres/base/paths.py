"""Where the app's own files are, in a checkout and in an installed wheel."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

HOME_VARIABLE = "IDRES_HOME"


def home() -> Path:
    """The folder in which the app keeps its workspaces."""
    return Path(os.environ.get(HOME_VARIABLE) or Path.home() / "idres-workspaces")


def app_root() -> Path:
    package = Path(__file__).resolve().parent.parent
    return package / "_app" if (package / "_app" / "app.py").is_file() else package.parent


@cache
def config(name: str) -> dict[str, Any]:
    """The contents of config/<name>.toml. Callers must not change them."""
    return tomllib.loads((app_root() / "config" / f"{name}.toml").read_text(encoding="utf-8"))
